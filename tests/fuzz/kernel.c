/* What the system shows the recorder. The first line of the input says which parser gets the rest.
 */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "importers/symbols/kallsyms.h"
#include "record/collector/procfs.h"
#include "record/collector/samplers/outside/perf_rings.h"
#include "record/target/loader/loader.h"
#include "tests/fuzz/targets.h"

static void require_within(struct ptop_text whole, const void *part, size_t bytes) {
    const size_t offset = (uintptr_t)part - (uintptr_t)whole.at;
    REQUIRE(bytes == 0 || (offset <= whole.len && bytes <= whole.len - offset));
}

static void read_kallsyms(struct ptop_text text) {
    struct ptop_kallsyms table = {0};
    REQUIRE(ptop_kallsyms_parse(text, &table, &fuzz_error));
    for (uint32_t i = 0; i < table.symbols.len; i++) {
        const struct ptop_kernel_symbol *symbol = &table.symbols.at[i];
        const struct ptop_kernel_symbol *found = ptop_kallsyms_find(&table, symbol->address);
        REQUIRE(found && found->address == symbol->address && symbol->name.len > 0);
        require_within(text, symbol->name.at, symbol->name.len);
        require_within(text, symbol->module.at, symbol->module.len);
    }
    free(table.symbols.at);
}

static void read_stat(struct ptop_text text) {
    struct ptop_task_stat stat;
    if (ptop_task_stat_parse(text, &stat))
        REQUIRE(stat.user_time + stat.system_time + stat.children_time >= 0);
}

static void read_perf_record(struct ptop_text bytes) {
    struct perf_event_header *header = malloc(bytes.len);
    struct ptop_perf_record record;
    REQUIRE(header);
    bytes.at = memcpy(header, bytes.at, bytes.len);
    header->size = (uint16_t)bytes.len;
    const struct perf_event_attr event = ptop_perf_attributes(1, true);
    const bool is_parsed = ptop_perf_record_parse(&ptop_x86_64, &event, header, &record);
    if (is_parsed && record.type == PERF_RECORD_SAMPLE) {
        require_within(bytes, record.sample.stack.bytes, record.sample.stack.size);
        require_within(bytes, record.sample.kernel_calls,
                       record.sample.kernel_depth * sizeof(uint64_t));
    } else if (is_parsed && record.type == PERF_RECORD_MMAP2) {
        require_within(bytes, record.mapping.path.at, record.mapping.path.len);
    }
    free(header);
}

static void read_program(struct ptop_text bytes) {
    const int file = memfd_create("program", MFD_CLOEXEC);
    REQUIRE(write(file, bytes.at, bytes.len) == (ssize_t)bytes.len);
    ptop_find_obstacle((struct ptop_program){file, "", NULL}, (struct ptop_file_identity){0});
    REQUIRE(close(file) == 0);
}

void fuzz_kernel(struct ptop_text input) {
    if (ptop_text_strip_prefix(&input, "kallsyms\n"))
        read_kallsyms(input);
    else if (ptop_text_strip_prefix(&input, "stat\n"))
        read_stat(input);
    else if (ptop_text_strip_prefix(&input, "program\n"))
        read_program(input);
    else if (ptop_text_strip_prefix(&input, "records\n") &&
             input.len >= sizeof(struct perf_event_header) && input.len <= UINT16_MAX)
        read_perf_record(input);
}
