#include "record/top/machine_load.h"

#include <stdlib.h>
#include <unistd.h>

#include "core/base/array.h"
#include "core/base/clock.h"
#include "importers/unwind/proc_maps.h"

/* 0 if the next word is no number. */
static uint64_t take_number(struct ptop_text *rest) {
    struct ptop_text word;
    uint64_t number;
    *rest = ptop_text_trim(*rest);
    return ptop_text_split(rest, ' ', &word) && ptop_text_to_u64(word, &number) ? number : 0;
}

static double share_of(uint64_t before, uint64_t after, uint64_t whole) {
    return after > before ? (double)PTOP_MIN(after - before, whole) / (double)whole : 0;
}

void ptop_machine_load_parse_cpu(struct ptop_machine_load *load, struct ptop_text stat) {
    enum { USER, NICE, SYSTEM, IDLE, IO_WAIT, INTERRUPT, SOFT_INTERRUPT, STOLEN, FIELDS };
    struct ptop_text line;
    if (!ptop_text_split(&stat, '\n', &line) || !ptop_text_strip_prefix(&line, "cpu "))
        return;
    struct ptop_cpu_ticks now = {0};
    for (int field = 0; field < FIELDS && line.len; field++) {
        const uint64_t ticks = take_number(&line);
        now.all += ticks;
        if (field == USER || field == NICE)
            now.user += ticks;
        else if (field != IDLE && field != IO_WAIT && field != STOLEN)
            now.system += ticks;
    }
    const struct ptop_cpu_ticks before = load->ticks;
    load->ticks = now;
    if (before.all == 0 || now.all <= before.all)
        return;
    load->user_share = share_of(before.user, now.user, now.all - before.all);
    load->system_share = share_of(before.system, now.system, now.all - before.all);
}

static uint64_t bytes_named(struct ptop_text meminfo, const char *label) {
    for (struct ptop_text line; ptop_text_split(&meminfo, '\n', &line);)
        if (ptop_text_strip_prefix(&line, label))
            return take_number(&line) << 10;
    return 0;
}

void ptop_machine_load_parse_memory(struct ptop_machine_load *load, struct ptop_text meminfo) {
    const uint64_t available = bytes_named(meminfo, "MemAvailable:"),
                   free_swap = bytes_named(meminfo, "SwapFree:");
    load->memory = bytes_named(meminfo, "MemTotal:");
    load->swap = bytes_named(meminfo, "SwapTotal:");
    load->used_memory = load->memory - PTOP_MIN(available, load->memory);
    load->used_swap = load->swap - PTOP_MIN(free_swap, load->swap);
}

void ptop_machine_load_update(struct ptop_machine_load *load) {
    struct ptop_buffer text = {0};
    struct ptop_error ignored;
    if (ptop_proc_append("/proc/stat", &text, &ignored))
        ptop_machine_load_parse_cpu(load, ptop_buffer_text(&text));
    text.len = 0;
    if (ptop_proc_append("/proc/meminfo", &text, &ignored))
        ptop_machine_load_parse_memory(load, ptop_buffer_text(&text));
    ptop_buffer_free(&text);
    getloadavg(load->averages, PTOP_COUNT(load->averages));
    load->processors = (uint32_t)sysconf(_SC_NPROCESSORS_ONLN);
    load->uptime = ptop_clock_read(CLOCK_BOOTTIME);
}
