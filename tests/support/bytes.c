#include "tests/support/bytes.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <zstd.h>

#define ZLIB_CONST
#include <zlib.h>

#include "tests/support/random.h"

static void release_buffer(void *buffer) {
    ptop_buffer_free(buffer);
    free(buffer);
}

struct ptop_buffer *new_buffer(void) {
    struct ptop_buffer *buffer;
    MUST(PTOP_NEW(buffer, 1, &test_error));
    return own(buffer, release_buffer);
}

static char *new_bytes(size_t size) {
    char *bytes;
    MUST(PTOP_NEW(bytes, size, &test_error));
    return own(bytes, free);
}

struct ptop_text joined(struct ptop_text first, struct ptop_text second) {
    struct ptop_buffer *both = new_buffer();
    MUST(ptop_buffer_append(both, first, &test_error));
    MUST(ptop_buffer_append(both, second, &test_error));
    return ptop_buffer_text(both);
}

struct ptop_text random_letters(size_t size) {
    struct random random = {size};
    char *letters = new_bytes(size);
    for (size_t i = 0; i < size; i++)
        letters[i] = (char)('a' + random_below(&random, 16));
    return (struct ptop_text){letters, size};
}

struct ptop_text as_zstd(struct ptop_text plain) {
    size_t room = ZSTD_compressBound(plain.len);
    char *packed = new_bytes(room);
    ZSTD_CCtx *context = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    size_t size = ZSTD_compress2(context, packed, room, plain.at, plain.len);
    ZSTD_freeCCtx(context);
    MUST(!ZSTD_isError(size));
    return (struct ptop_text){packed, size};
}

static struct ptop_text deflated(struct ptop_text plain, int window_bits) {
    z_stream zlib = {.next_in = (const Bytef *)plain.at, .avail_in = (uInt)plain.len};
    MUST(deflateInit2(&zlib, 1, Z_DEFLATED, window_bits, 8, Z_DEFAULT_STRATEGY) == Z_OK);
    zlib.avail_out = (uInt)deflateBound(&zlib, plain.len);
    char *packed = new_bytes(zlib.avail_out);
    zlib.next_out = (Bytef *)packed;
    MUST(deflate(&zlib, Z_FINISH) == Z_STREAM_END);
    deflateEnd(&zlib);
    return (struct ptop_text){packed, zlib.total_out};
}

struct ptop_text as_gzip(struct ptop_text plain) {
    enum { WITH_GZIP_HEADER = 16 };
    return deflated(plain, MAX_WBITS + WITH_GZIP_HEADER);
}

struct ptop_text as_deflate(struct ptop_text plain) {
    return deflated(plain, MAX_WBITS);
}

static void remove_path(void *path) {
    remove(path);
}

char *scratch_path(void) {
    const char *parent = getenv("TMPDIR");
    char *folder = format_text("%s/ptop-test-XXXXXX", parent && *parent ? parent : "/tmp");
    MUST(mkdtemp(folder));
    own(folder, remove_path);
    return own(format_text("%s/capture", folder), remove_path);
}

char *scratch_file(struct ptop_text content) {
    char *path = scratch_path();
    FILE *file = fopen(path, "wb");
    MUST(file);
    size_t written = fwrite(content.at, 1, content.len, file);
    MUST(fclose(file) == 0 && written == content.len);
    return path;
}

bool try_read_source(const char *location, struct ptop_input_options options,
                     struct ptop_text *out) {
    struct ptop_buffer *content = new_buffer();
    struct ptop_input input;
    TRY(ptop_input_open(location, &options, &input, &test_error));
    bool ok = ptop_stream_read_all(input.stream, UINT64_MAX, content, &test_error);
    ptop_input_close(&input);
    *out = ptop_buffer_text(content);
    return ok;
}

void assert_source_holds(const char *location, struct ptop_text expected) {
    struct ptop_text content;
    MUST(try_read_source(location, (struct ptop_input_options){0}, &content));
    assert_int_equal(content.len, expected.len);
    assert_true(ptop_text_equal(content, expected));
}

void assert_source_fails(const char *location, enum ptop_code code, const char *message_part) {
    struct ptop_text content;
    assert_false(try_read_source(location, (struct ptop_input_options){0}, &content));
    assert_error(code, message_part);
}

void assert_error(enum ptop_code code, const char *message_part) {
    if (test_error.code != code || !strstr(test_error.message, message_part))
        fail_msg("expected %s with \"%s\", but got %s: %s", ptop_code_name(code), message_part,
                 ptop_code_name(test_error.code), test_error.message);
}

static bool log_progress(void *context, uint64_t done, uint64_t total) {
    struct progress_log *log = context;
    log->done = done;
    log->total = total;
    log->left_main_thread |= gettid() != getpid();
    return ++log->calls != log->cancel_at;
}

struct ptop_input_options logging_progress(struct progress_log *log) {
    return (struct ptop_input_options){.progress = {log_progress, log}};
}
