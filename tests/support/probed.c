#include "tests/support/probed.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/path.h"
#include "importers/symbols/search.h"
#include "tests/support/bytes.h"

static const char prelude[] =
    "#include <stdio.h>\n"
    "extern char __executable_start;\n"
    "static __attribute__((noinline)) void tell(void) {\n"
    "    printf(\"%lx\\n\", (long)((char *)__builtin_return_address(0) - &__executable_start));\n"
    "}\n"
    "#define probe() do { tell(); __asm__ volatile(\"\"); } while (0)\n"
    "#define APART __attribute__((noinline))\n"
    "#define INLINED inline __attribute__((always_inline))\n";

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    return remove(path);
}

static void remove_tree(void *path) {
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

const char *new_folder(void) {
    unsetenv("DEBUGINFOD_URLS");
    char *path = scratch_path();
    MUST(mkdir(path, 0700) == 0);
    return own(path, remove_tree);
}

struct probed build_probed(const char *compiler, const char *source) {
    struct probed program = {.folder = new_folder()};
    program.path = format_text("%s/app", program.folder);
    const char *printed =
        output_of("cd %s && cp %s probe.h && cp %s app.c && "
                  "%s -w -include probe.h -Wl,--build-id=sha1 app.c -o app && ./app",
                  program.folder, file_of(prelude), file_of(source), compiler);
    for (size_t i = 0; *printed && i < PTOP_COUNT(program.returns); i++) {
        char *end;
        program.returns[i] = strtoull(printed, &end, 16);
        printed = end + 1;
    }
    const char *hex = output_of("readelf -n %s | sed -n 's/.*Build ID: //p'", program.path);
    program.id = ptop_build_id_of_hex(ptop_text_trim(ptop_text_of(hex)));
    assert_int_equal(program.id.len, 20);
    return program;
}

static void release_symbols(void *symbols) {
    ptop_symbols_free(symbols);
}

struct ptop_symbols *new_symbols(const char *directory) {
    struct ptop_symbols *symbols;
    MUST(ptop_symbols_new(&directory, directory != NULL, &symbols, &test_error));
    ptop_symbols_go_online(symbols, (struct ptop_load_progress){0});
    return own(symbols, release_symbols);
}

struct ptop_binary *open_binary(struct ptop_symbols *symbols, const char *path,
                                const struct ptop_build_id *id) {
    struct ptop_binary *binary;
    MUST(ptop_symbols_open(symbols, path, id, &binary, &test_error));
    return binary;
}

char *chain_as_text(struct ptop_binary *binary, uint64_t offset) {
    struct ptop_chain chain;
    MUST(binary &&
         ptop_binary_look_up(binary, ptop_binary_base(binary) + offset, &chain, &test_error));
    char *text = "";
    for (const struct ptop_symbol *symbol = chain.at; symbol < chain.at + chain.len; symbol++) {
        text = format_text("%s%s%s", text, *text ? " > " : "", symbol->name);
        if (*symbol->file)
            text = format_text("%s %s:%u@%u", text, ptop_base_name(symbol->file), symbol->line,
                               symbol->line_here);
    }
    return text;
}

char *probe_as_text(const struct probed *program, size_t call, const char *directory) {
    return chain_as_text(open_binary(new_symbols(directory), program->path, &program->id),
                         program->returns[call] - 1);
}
