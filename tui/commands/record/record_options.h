/* tui/commands/record/record_options.h: the setters of the options that shape a recording. */
#ifndef PTOP_TUI_COMMANDS_RECORD_RECORD_OPTIONS_H
#define PTOP_TUI_COMMANDS_RECORD_RECORD_OPTIONS_H

#include "tui/cli/options.h"

bool set_output(struct settings *settings, const char *value, struct ptop_error *err);
bool set_replaces_output(struct settings *settings, const char *value, struct ptop_error *err);
bool set_wants_wall(struct settings *settings, const char *value, struct ptop_error *err);
bool set_wants_locks(struct settings *settings, const char *value, struct ptop_error *err);
bool set_wants_allocations(struct settings *settings, const char *value, struct ptop_error *err);
bool set_leaves_runtimes_alone(struct settings *settings, const char *value,
                               struct ptop_error *err);
bool set_ignores_swaps(struct settings *settings, const char *value, struct ptop_error *err);
bool set_ignores_python(struct settings *settings, const char *value, struct ptop_error *err);
bool add_pids(struct settings *settings, const char *value, struct ptop_error *err);
bool set_sampler(struct settings *settings, const char *value, struct ptop_error *err);
bool set_frequency(struct settings *settings, const char *value, struct ptop_error *err);
bool set_delay(struct settings *settings, const char *value, struct ptop_error *err);
bool set_duration(struct settings *settings, const char *value, struct ptop_error *err);
bool set_event_limit(struct settings *settings, const char *value, struct ptop_error *err);
bool set_frame_limit(struct settings *settings, const char *value, struct ptop_error *err);
bool set_keep_last(struct settings *settings, const char *value, struct ptop_error *err);
bool set_keep_slow_frames(struct settings *settings, const char *value, struct ptop_error *err);
bool set_collect_for(struct settings *settings, const char *value, struct ptop_error *err);

#endif
