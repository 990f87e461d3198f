#include "tui/text/process_text.h"

#include <stdio.h>

struct process_figures process_figures_of(const struct ptop_result *result,
                                          const struct ptop_listed_process *row) {
    const enum ptop_unit unit = result->scope.measure.unit;
    const struct ptop_range life = row->process.life;
    struct process_figures figures = {{"-"},
                                      {"-"},
                                      quantity_time(row->cpu_time),
                                      quantity_of(row->weight, unit),
                                      quantity_of(row->total, unit)};
    if (row->lifetime < 0)
        return figures;
    figures.start =
        quantity_time((double)ptop_time_subtract(life.start, result->profile->extent.start));
    snprintf(figures.lifetime.text, sizeof figures.lifetime.text, "%s%.24s",
             life.end == INT64_MAX ? ">" : "", quantity_time((double)row->lifetime).text);
    return figures;
}

struct process_figures process_titles(const struct ptop_process_listing *table) {
    struct process_figures titles = {{"Start"}, {"Lived"}, {"CPU"}, {"Self"}, {"Total"}};
    titles.weight = table->weighs_cpu_time ? titles.cpu : titles.weight;
    return titles;
}

bool process_shows_cpu(const struct ptop_process_listing *table) {
    return table->has_cpu_time && !table->weighs_cpu_time;
}

const char *process_arguments(const struct ptop_profile *profile,
                              const struct ptop_listed_process *row) {
    const char *command = ptop_string(profile, row->process.command);
    return *command == '\'' ? command
                            : command + strcspn(command, " ") + (strchr(command, ' ') != NULL);
}
