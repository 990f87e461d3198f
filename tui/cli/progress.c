#include "tui/cli/progress.h"

#include <stdlib.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "tui/commands/output/page.h"
#include "tui/text/quantity.h"

enum { FIRST_DRAW_MS = 200, REDRAW_MS = 100, BAR_CELLS = 30, TEXT_CELLS = 39 };

static volatile sig_atomic_t is_drawn;

static void erase_bar(void) {
    static const char erase_line[] = "\r\033[K";
    if (is_drawn && write(STDERR_FILENO, erase_line, sizeof erase_line - 1) > 0)
        is_drawn = false;
}

/* Dying by the signal, not by exit, is what stops a shell loop around ptop. */
static void on_interrupt(int number) {
    erase_bar();
    signal(number, SIG_DFL);
    raise(number);
}

static void draw(const char *task, uint64_t done, uint64_t total, int64_t elapsed) {
    is_drawn = true;
    if (done == 0) { /* a server may be profiling for half a minute */
        fprintf(stderr, "\r%s ... %d s\033[K", task, (int)(elapsed / PTOP_NS_PER_S));
    } else if (done > total) {
        fprintf(stderr, "\r%s %s\033[K", task, quantity_bytes((double)done).text);
    } else {
        const double share = (double)done / (double)total;
        const size_t cells = PTOP_MIN(page_on(stderr).width - TEXT_CELLS, BAR_CELLS);
        char bar[BAR_CELLS + 1] = "";
        memset(bar, '-', cells);
        memset(bar, '#', (size_t)(share * (double)cells));
        fprintf(stderr, "\r%s [%s] %3d%% of %s\033[K", task, bar, (int)(100 * share),
                quantity_bytes((double)total).text);
    }
    fflush(stderr);
}

static bool report(struct progress_bar *bar, const char *task, uint64_t done, uint64_t total) {
    const int64_t time = ptop_now();
    if (time >= bar->next_draw) {
        bar->next_draw = time + REDRAW_MS * PTOP_NS_PER_MS;
        draw(task, done, total, time - bar->start);
    }
    return true;
}

static bool report_load(void *bar, uint64_t done, uint64_t total) {
    return report(bar, "Loading", done, total);
}

static bool report_symbols(void *bar, uint64_t done, uint64_t total) {
    return report(bar, done ? "Debug file" : "Asking debuginfod", done, total);
}

static bool can_draw(void) {
    const char *terminal = getenv("TERM");
    if (!isatty(STDERR_FILENO) || !terminal || strcmp(terminal, "dumb") == 0)
        return false;
    const pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return foreground <= 0 || foreground == getpgrp();
}

struct ptop_load_progress progress_begin(struct progress_bar *bar) {
    *bar = (struct progress_bar){.is_active = can_draw(),
                                 .start = ptop_now(),
                                 .next_draw = ptop_now() + FIRST_DRAW_MS * PTOP_NS_PER_MS};
    if (!bar->is_active)
        return (struct ptop_load_progress){0};
    sigaction(SIGINT, NULL, &bar->previous_action);
    if (bar->previous_action.sa_handler != SIG_IGN)
        sigaction(SIGINT, &(struct sigaction){.sa_handler = on_interrupt}, NULL);
    return (struct ptop_load_progress){report_load, bar};
}

struct ptop_load_progress progress_of_symbols(struct progress_bar *bar) {
    return (struct ptop_load_progress){bar->is_active ? report_symbols : NULL, bar};
}

void progress_end(struct progress_bar *bar) {
    if (!bar->is_active)
        return;
    erase_bar();
    sigaction(SIGINT, &bar->previous_action, NULL);
}
