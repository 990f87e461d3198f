/* The small parsers. The first line of the input says which; the rest is its text. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/query/check_names.h"
#include "core/query/prepare.h"
#include "importers/code/instructions.h"
#include "importers/formats/firefox/link/link.h"
#include "importers/formats/firefox/link/view.h"
#include "importers/formats/import.h"
#include "importers/symbols/jit_map.h"
#include "importers/symbols/jit_names.h"
#include "importers/symbols/symbolicate.h"
#include "importers/unwind/hotspot/streams.h"
#include "record/collector/procfs.h"
#include "record/top/machine_load.h"
#include "tests/fuzz/exercise.h"
#include "tui/cli/arguments.h"
#include "tui/cli/mistakes/next_step.h"
#include "tui/config/config.h"
#include "tui/remote/received_files.h"

enum { MOST_WORDS = 64 };

/* What links, queries and sidecars are applied to. */
static const char subject[] =
    "{\"meta\":{\"preprocessedProfileVersion\":49,\"categories\":[{\"name\":\"Other\"},"
    "{\"name\":\"Idle\"}]},\"libs\":[{\"name\":\"app\",\"breakpadId\":"
    "\"0123456789ABCDEF0123456789ABCDEF0\"}],\"threads\":[{\"name\":\"main\",\"pid\":1,\"tid\":2,"
    "\"stringArray\":[\"0x40\",\"run\",\"app\",\"a.js\",\"Tick\"],"
    "\"resourceTable\":{\"length\":1,\"name\":[2],\"type\":[1],\"lib\":[0]},"
    "\"funcTable\":{\"length\":3,\"name\":[0,1,1],\"isJS\":[false,true,false],"
    "\"resource\":[0,-1,0],\"fileName\":[null,3,null]},"
    "\"frameTable\":{\"length\":3,\"func\":[0,1,2],\"category\":[0,null,1],\"address\":[64,-1,-1]},"
    "\"stackTable\":{\"length\":4,\"frame\":[0,1,1,2],\"prefix\":[null,0,1,1]},"
    "\"markers\":{\"length\":1,\"name\":[4],\"startTime\":[5],\"endTime\":[7],\"phase\":[1],"
    "\"category\":[0],\"data\":[{\"type\":\"Text\",\"name\":\"slow\"}]},"
    "\"samples\":{\"length\":4,\"stack\":[0,1,2,3],\"time\":[5,6,7,8]}}]}";

static struct ptop_profile *open_subject(struct ptop_numbering *numbering) {
    struct ptop_stream *stream;
    struct ptop_profile *profile;
    REQUIRE(ptop_stream_of_memory(ptop_text_of(subject), &stream, &fuzz_error));
    REQUIRE(ptop_import(&stream, numbering, &profile, &fuzz_error));
    ptop_stream_close(stream);
    return profile;
}

static bool set_again(void *copy, enum ptop_option option, const char *value,
                      struct ptop_error *err) {
    return ptop_query_set(copy, option, value, err);
}

/* A query's text must give the same query again. */
static void use_query(struct ptop_profile *profile, const struct ptop_query *query,
                      struct random *random) {
    struct ptop_query copy = {0};
    REQUIRE(ptop_query_visit(query, set_again, &copy, &fuzz_error));
    for (enum ptop_option option = 0; option < PTOP_OPTION_COUNT; option++)
        REQUIRE(ptop_query_agree(query, &copy, option));
    const struct ptop_profile *const profiles[] = {profile};
    REQUIRE(ptop_query_prepare(profile, &copy, &fuzz_error));
    for (uint32_t i = 0; i < copy.transforms.len; i++)
        if (!ptop_transform_check_names(profiles, 1, &copy, &copy.transforms.at[i], &fuzz_error))
            require_explanation();
    if (!ptop_query_check_labels(profiles, 1, &copy, &fuzz_error))
        require_explanation();
    ptop_query_free(&copy);
    exercise_query(profile, query, random);
}

static void read_view(struct ptop_text settings, struct random *random) {
    struct ptop_numbering numbering = {0};
    struct ptop_query query = {0};
    struct ptop_profile *profile = open_subject(&numbering);
    REQUIRE(ptop_link_read_view(settings, &numbering, profile, &query, &fuzz_error));
    use_query(profile, &query, random);
    ptop_query_free(&query);
    ptop_numbering_free(&numbering);
    ptop_profile_free(profile);
}

static void read_link(struct ptop_buffer *text, struct random *random) {
    struct ptop_link link;
    ptop_input_title(text->at);
    if (!ptop_is_link(text->at))
        return;
    if (ptop_link_parse(text->at, &link, &fuzz_error))
        read_view(ptop_buffer_text(&link.settings), random);
    else
        require_explanation();
    ptop_link_free(&link);
}

/* A word a line. Only the query is used: no source is opened. */
static void read_arguments(struct ptop_buffer *text, struct random *random) {
    char *words[MOST_WORDS + 1] = {0}, *rest = text->at;
    for (size_t i = 0; i < MOST_WORDS; i++)
        words[i] = strsep(&rest, "\n");
    struct arguments arguments;
    if (arguments_parse(words, true, &arguments, &fuzz_error)) {
        struct ptop_profile *profile = open_subject(NULL);
        use_query(profile, &arguments.settings.query, random);
        ptop_profile_free(profile);
    } else {
        struct ptop_buffer command = {0};
        require_explanation();
        REQUIRE(!next_step_find(words, NULL, &command) || !strchr(command.at, '\n'));
        ptop_buffer_free(&command);
    }
    arguments_free(&arguments);
}

static void read_config(struct ptop_buffer *text, struct random *random) {
    (void)random;
    struct config config;
    REQUIRE(config_parse(&config, "config", ptop_buffer_text(text), &fuzz_error));
    config_free(&config);
}

static void write_all(int file, struct ptop_text text) {
    REQUIRE(write(file, text.at, text.len) == (ssize_t)text.len);
}

struct scratch {
    int file;
    char folder[32], path[64];
};

/* The name is fixed, because a warning may quote it. */
static struct scratch open_scratch(const char *name) {
    struct scratch scratch = {.folder = "/tmp/ptop-fuzz-XXXXXX"};
    REQUIRE(mkdtemp(scratch.folder));
    snprintf(scratch.path, sizeof scratch.path, "%s/%s", scratch.folder, name);
    scratch.file = creat(scratch.path, 0600);
    REQUIRE(scratch.file >= 0);
    return scratch;
}

static void close_scratch(const struct scratch *scratch) {
    close(scratch->file);
    unlink(scratch->path);
    rmdir(scratch->folder);
}

/* In two parts, as a compiler adds to it. */
static void read_jit_map(struct ptop_buffer *text, struct random *random) {
    const struct scratch scratch = open_scratch("perf.map");
    const size_t cuts[] = {0, random_below(random, (uint32_t)text->len + 1), text->len};
    struct ptop_jit_map *map;
    REQUIRE(ptop_jit_map_new(scratch.path, &map, &fuzz_error));
    for (size_t i = 1; i < PTOP_COUNT(cuts); i++) {
        write_all(scratch.file, ptop_text_slice(ptop_buffer_text(text), cuts[i - 1], cuts[i]));
        REQUIRE(ptop_jit_map_refresh(map, &(bool){false}, &fuzz_error));
        const char *name =
            ptop_jit_map_find(map, one_in(random, 2) ? 0x1000 : extreme_bits(random));
        REQUIRE(!name || !strchr(name, '\n'));
    }
    ptop_jit_map_free(map);
    close_scratch(&scratch);
}

static void read_jit_name(struct ptop_buffer *text, struct random *random) {
    (void)random;
    struct ptop_profile *profile;
    struct ptop_location location;
    REQUIRE(ptop_profile_new(&profile, &fuzz_error) &&
            ptop_intern_jit_name(profile, ptop_buffer_text(text), &location, &fuzz_error));
    REQUIRE(location.category.i);
    ptop_profile_free(profile);
}

static void read_hotspot_tables(struct ptop_buffer *text, struct random *random) {
    const uint32_t release = one_in(random, 2) ? 17 : 21;
    struct hotspot_scopes scopes;
    hotspot_scopes_at(ptop_buffer_text(text), release, random_below(random, 8), &scopes);
    REQUIRE(scopes.len <= HOTSPOT_MOST_SCOPES);
    REQUIRE(hotspot_line_of(ptop_buffer_text(text), release, (int64_t)extreme_bits(random)) <=
            UINT16_MAX);
}

static void read_sidecar(struct ptop_buffer *text, struct random *random) {
    const struct scratch scratch = open_scratch("a.syms.json");
    write_all(scratch.file, ptop_buffer_text(text));
    struct scratch beside = scratch;
    *strrchr(beside.path, '.') = '\0';
    struct ptop_profile *profile = open_subject(NULL);
    const struct ptop_symbol_places sources = {.profile_path = beside.path};
    REQUIRE(ptop_symbolicate(profile, &sources, &fuzz_error));
    close_scratch(&scratch);
    exercise_profile(profile, random);
    ptop_profile_free(profile);
}

static void read_proc_file(struct ptop_buffer *text, struct random *random) {
    const struct ptop_text whole = ptop_buffer_text(text);
    struct ptop_machine_load load = {.ticks = {.all = extreme_bits(random)}};
    ptop_machine_load_parse_cpu(&load, whole);
    ptop_machine_load_parse_memory(&load, whole);
    REQUIRE(load.user_share <= 1 && load.system_share <= 1 && load.used_memory <= load.memory);
    ptop_task_stat_parse(whole, &(struct ptop_task_stat){0});
}

static void read_objdump(struct ptop_buffer *text, struct random *random) {
    const uint32_t size = 1 + random_below(random, 256);
    struct ptop_instructions list;
    REQUIRE(ptop_instructions_parse(ptop_buffer_text(text),
                                    one_in(random, 8) ? extreme_bits(random) : 0x1000, size, &list,
                                    &fuzz_error));
    for (uint32_t i = 0; i < list.len; i++) {
        const struct ptop_instruction *it = &list.at[i];
        REQUIRE(it->offset < size && ptop_instructions_find(&list, it->offset) == i);
        REQUIRE(it->jumps_to == PTOP_NO_ROW || list.at[it->jumps_to].is_jump_target);
        REQUIRE(strlen(list.texts.at + it->text) < PTOP_LONGEST_INSTRUCTION);
        for (const char *c = list.texts.at + it->text; *c; c++)
            REQUIRE(*c >= ' ' && *c <= '~');
    }
    ptop_instructions_free(&list);
}

static bool ignore_message(void *context, enum ptop_relay_message message, struct ptop_text body,
                           struct ptop_error *err) {
    (void)context, (void)err;
    REQUIRE(message < PTOP_RELAY_MESSAGE_COUNT && (body.len == 4 || !ptop_relay_number(body)));
    return true;
}

/* What comes through ssh for --host, in pieces of any size. No file is written. */
static void read_relay(struct ptop_buffer *text, struct random *random) {
    struct ptop_relay relay;
    struct file_header header;
    ptop_relay_init(&relay, -1, -1, one_in(random, 4), ignore_message, NULL);
    bool ok = true;
    for (size_t at = 0, end; ok && at < text->len; at = end) {
        end = at + 1 + random_below(random, (uint32_t)(text->len - at));
        ok = ptop_relay_accept(&relay, ptop_text_slice(ptop_buffer_text(text), at, end),
                               &fuzz_error);
    }
    const struct ptop_text files = ptop_relay_peek(&relay, PTOP_RELAY_FILES);
    if (!ok || !file_header_parse(files, &header, &fuzz_error))
        require_explanation();
    else if (header.length && received_name_check(header.name, &fuzz_error))
        REQUIRE(header.length <= files.len && !strchr(header.name, '/') && header.name[0] != '.');
    ptop_relay_free(&relay);
}

void fuzz_text(struct ptop_text input) {
    static const struct {
        const char *first_line;
        void (*read)(struct ptop_buffer *text, struct random *random);
    } parsers[] = {{"link\n", read_link},
                   {"arguments\n", read_arguments},
                   {"config\n", read_config},
                   {"jit-map\n", read_jit_map},
                   {"objdump\n", read_objdump},
                   {"jit-name\n", read_jit_name},
                   {"hotspot\n", read_hotspot_tables},
                   {"proc\n", read_proc_file},
                   {"relay\n", read_relay},
                   {"sidecar\n", read_sidecar}};
    struct random random = random_of(input);
    for (size_t i = 0; i < PTOP_COUNT(parsers); i++) {
        if (ptop_text_strip_prefix(&input, parsers[i].first_line)) {
            struct ptop_buffer text = {0};
            REQUIRE(ptop_buffer_append(&text, input, &fuzz_error));
            parsers[i].read(&text, &random);
            ptop_buffer_free(&text);
            return;
        }
    }
}
