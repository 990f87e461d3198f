#include "importers/formats/jfr/events.h"

#include <inttypes.h>
#include <stdio.h>

#include "core/model/builder.h"
#include "core/model/lock_model.h"
#include "core/model/measures.h"
#include "core/model/program/thread_states.h"
#include "importers/encoding/lines.h"
#include "importers/symbols/origin.h"

#define EXECUTION_SAMPLE "jdk.ExecutionSample"

enum { LONGEST_SETTING = 64 };

static int64_t integer(struct jfr_events *self, struct jfr_value of, const char *field) {
    return jfr_integer(self->constants.chunk, of, field);
}

static struct jfr_value member(struct jfr_events *self, struct jfr_value of, const char *field) {
    return jfr_get(self->constants.chunk, of, field);
}

static bool text_of(struct jfr_events *self, struct jfr_value of, const char *field,
                    struct ptop_text *out) {
    ptop_string_id id;
    TRY(jfr_intern_text(&self->constants, of, field, &id));
    *out = ptop_string_text(self->constants.profile, id);
    return true;
}

static int64_t nanoseconds(const struct jfr_events *self, int64_t ticks) {
    const double most = 4e18, exact = (double)ticks * self->nanoseconds_per_tick;
    return (int64_t)PTOP_MAX(-most, PTOP_MIN(exact, most));
}

static struct ptop_range time_of(struct jfr_events *self, struct jfr_value event) {
    const int64_t ticks = ptop_time_subtract(integer(self, event, "startTime"), self->start_ticks),
                  start = ptop_time_add(self->start, nanoseconds(self, ticks)),
                  duration = nanoseconds(self, integer(self, event, "duration"));
    return (struct ptop_range){start, ptop_time_add(start, PTOP_MAX(duration, 0))};
}

static bool thread_of(struct jfr_events *self, struct jfr_value event, ptop_thread_id *out) {
    const struct jfr_value sampled = member(self, event, "sampledThread");
    return jfr_intern_thread(&self->constants,
                             sampled.type ? sampled : member(self, event, "eventThread"), out);
}

/* Where an event goes, and its stack. */
struct place {
    struct ptop_series *series;
    ptop_stack_id stack;
};

static bool find_place(struct jfr_events *self, struct jfr_value event, const char *name,
                       struct ptop_measure measure, struct place *out) {
    struct jfr_constants *constants = &self->constants;
    ptop_measure_id id;
    ptop_thread_id thread;
    return thread_of(self, event, &thread) &&
           jfr_intern_stack(constants, member(self, event, "stackTrace"), &out->stack) &&
           ptop_intern_measure(constants->profile, name, measure, &id, constants->err) &&
           ptop_intern_series(constants->profile, thread, id, &out->series, constants->err);
}

static bool add_sample(struct jfr_events *self, struct jfr_value event, struct place place,
                       int64_t weight) {
    const struct ptop_sample sample = {time_of(self, event).start, place.stack,
                                       .weight = (double)weight};
    return weight <= 0 || ptop_series_add_sample(place.series, &sample, self->constants.err);
}

static bool count_in(struct jfr_events *self, struct jfr_value event, const char *measure) {
    struct place place;
    return find_place(self, event, measure, (struct ptop_measure){0}, &place) &&
           add_sample(self, event, place, 1);
}

static bool read_wall_sample(struct jfr_events *self, struct jfr_value event) {
    struct ptop_profile *profile = self->constants.profile;
    struct ptop_error *err = self->constants.err;
    struct place place;
    struct ptop_text state;
    ptop_labels_id labels = {0};
    TRY(text_of(self, event, "state", &state) &&
        find_place(self, event, PTOP_WALL_MEASURE, (struct ptop_measure){0}, &place));
    const bool sleeps = ptop_text_is(state, "STATE_SLEEPING");
    const int64_t count = integer(self, event, "samples");
    return ptop_add_label(profile, PTOP_STATE_LABEL,
                          ptop_state_name(sleeps ? PTOP_STATE_SLEEPING : PTOP_STATE_RUNNING),
                          &labels, err) &&
           ptop_label_stack(profile, labels, &place.stack, err) &&
           ptop_categorize_by_state(profile, place.stack, err) &&
           add_sample(self, event, place, PTOP_MAX(count, 1));
}

/* async-profiler may write wall samples as this event. Those of the CPU then have no real state. */
static bool read_execution_sample(struct jfr_events *self, struct jfr_value event) {
    struct ptop_text state;
    TRY(text_of(self, event, "state", &state));
    return self->samples_wall && !ptop_text_is(state, "STATE_DEFAULT")
               ? read_wall_sample(self, event)
               : count_in(self, event, "cpu");
}

static bool read_native_sample(struct jfr_events *self, struct jfr_value event) {
    return count_in(self, event, "native");
}

static bool read_cpu_time_sample(struct jfr_events *self, struct jfr_value event) {
    return count_in(self, event, "cpu-time");
}

static bool add_allocation(struct jfr_events *self, struct jfr_value event, int64_t bytes) {
    struct jfr_constants *constants = &self->constants;
    struct place place;
    struct ptop_label label = {0};
    ptop_labels_id labels;
    return find_place(self, event, "alloc-bytes", (struct ptop_measure){.unit = PTOP_UNIT_BYTES},
                      &place) &&
           ptop_intern_string(constants->profile, ptop_text_of("class"), &label.key,
                              constants->err) &&
           jfr_intern_class(constants, member(self, event, "objectClass"), &label.value) &&
           ptop_intern_label(constants->profile, &label, &labels, constants->err) &&
           ptop_label_stack(constants->profile, labels, &place.stack, constants->err) &&
           add_sample(self, event, place, bytes);
}

static bool read_allocation_sample(struct jfr_events *self, struct jfr_value event) {
    return add_allocation(self, event, integer(self, event, "weight"));
}

/* These older events stand for the same bytes as allocation samples do. */
static bool read_buffer_allocation(struct jfr_events *self, struct jfr_value event) {
    const int64_t buffer = integer(self, event, "tlabSize");
    return self->has_allocation_samples ||
           add_allocation(self, event, buffer ? buffer : integer(self, event, "allocationSize"));
}

/* The stack ends in the lock, as core/model/lock_model.h says. */
static bool add_wait(struct jfr_events *self, struct jfr_value event, const char *measure,
                     const char *call, ptop_string_id class) {
    struct ptop_profile *profile = self->constants.profile;
    struct ptop_error *err = self->constants.err;
    const struct ptop_measure spans = {.unit = PTOP_UNIT_NANOSECONDS, .kind = PTOP_SPANS};
    struct place place;
    TRY(find_place(self, event, measure, spans, &place) &&
        (!call || ptop_push_name(profile, call, PTOP_ORIGIN_JAVA, &place.stack, err)));
    if (class.i) {
        struct ptop_function lock = {.name = class};
        struct ptop_location location = {.address = (uint64_t)integer(self, event, "address"),
                                         .flags = PTOP_LOCATION_HAS_ADDRESS};
        ptop_string_id kind;
        ptop_location_id id;
        TRY(ptop_intern_string(profile, ptop_text_of(call ? "monitor" : "lock"), &kind, err) &&
            ptop_intern_resource(profile, kind, PTOP_RESOURCE_UNKNOWN, &lock.resource, err) &&
            ptop_intern_function(profile, &lock, &location.function, err) &&
            ptop_intern_location(profile, &location, &id, err) &&
            ptop_intern_stack(profile, place.stack, id, &place.stack, err));
    }
    const struct ptop_range time = time_of(self, event);
    const struct ptop_span span = {time.start, ptop_range_length(time), .stack = place.stack};
    return ptop_series_add_span(place.series, &span, err);
}

static bool read_monitor_enter(struct jfr_events *self, struct jfr_value event) {
    ptop_string_id class;
    return jfr_intern_class(&self->constants, member(self, event, "monitorClass"), &class) &&
           (class.i ||
            ptop_intern_string(self->constants.profile, ptop_text_of(PTOP_UNKNOWN_FUNCTION), &class,
                               self->constants.err)) &&
           add_wait(self, event, PTOP_LOCK_WAIT_MEASURE, "synchronized", class);
}

static bool read_monitor_wait(struct jfr_events *self, struct jfr_value event) {
    return add_wait(self, event, "monitor-wait", NULL, (ptop_string_id){0});
}

/* Most parked threads wait for work, and would hide those that wait for a lock. */
static bool read_park(struct jfr_events *self, struct jfr_value event) {
    ptop_string_id class;
    TRY(jfr_intern_class(&self->constants, member(self, event, "parkedClass"), &class));
    struct ptop_text name = ptop_string_text(self->constants.profile, class);
    if (ptop_text_strip_prefix(&name, "java.util.concurrent.locks.") &&
        (ptop_text_strip_prefix(&name, "Reentrant") || ptop_text_is(name, "StampedLock")))
        return add_wait(self, event, PTOP_LOCK_WAIT_MEASURE, NULL, class);
    return add_wait(self, event, "parked", NULL, (ptop_string_id){0});
}

static bool read_collection(struct jfr_events *self, struct jfr_value event) {
    struct ptop_profile *profile = self->constants.profile;
    struct ptop_error *err = self->constants.err;
    struct ptop_marker marker = {.time = time_of(self, event), .kind = PTOP_MARKER_INTERVAL};
    struct ptop_category category = {.color = PTOP_COLOR_ORANGE};
    struct ptop_text cause;
    ptop_thread_id thread;
    TRY(thread_of(self, event, &thread) &&
        jfr_intern_text(&self->constants, event, "name", &marker.name) &&
        text_of(self, event, "cause", &cause) &&
        ptop_intern_string(profile, ptop_text_of("GC"), &category.name, err) &&
        ptop_intern_category(profile, category, &marker.category, err));
    if (cause.len && jfr_spend(self->constants.chunk, event.at, cause.len))
        TRY(ptop_add_text_payload(profile, "GC", "cause", cause, &marker.payload, err));
    return PTOP_PUSH(&profile->threads.at[thread.i].markers, err, marker);
}

/* "20 ms", or bare nanoseconds. 0 for anything else. */
static int64_t parse_interval(struct ptop_text text) {
    static const struct {
        const char *name;
        int64_t size;
    } units[] = {
        {"", 1}, {"ns", 1}, {"us", PTOP_NS_PER_US}, {"ms", PTOP_NS_PER_MS}, {"s", PTOP_NS_PER_S}};
    const size_t digits = ptop_count_digits(text);
    const struct ptop_text unit = ptop_text_trim(ptop_text_slice(text, digits, text.len));
    uint64_t number;
    if (ptop_text_to_u64(ptop_text_slice(text, 0, digits), &number) && number <= UINT32_MAX)
        for (size_t i = 0; i < PTOP_COUNT(units); i++)
            if (ptop_text_is(unit, units[i].name))
                return (int64_t)number * units[i].size;
    return 0;
}

static bool read_setting(struct jfr_events *self, struct jfr_value event) {
    const struct jfr_type *type =
        jfr_find_type(self->constants.chunk, (uint64_t)integer(self, event, "id"));
    struct ptop_text name, value;
    TRY(text_of(self, event, "name", &name) && text_of(self, event, "value", &value));
    if (value.len > LONGEST_SETTING)
        return true;
    if (ptop_text_is(name, "event")) {
        self->samples_wall |= ptop_text_is(value, "wall");
        return jfr_intern_text(&self->constants, event, "value", &self->sampled_event);
    }
    if (!type || !ptop_text_is(type->name, EXECUTION_SAMPLE))
        return true;
    const int64_t interval = parse_interval(value);
    if (ptop_text_is(name, "wall")) {
        self->samples_wall = true;
        self->wall_interval = interval;
    } else if (interval && (ptop_text_is(name, "period") || ptop_text_is(name, "interval"))) {
        self->interval = interval;
    }
    return true;
}

/* The command line is left out, since it may hold secrets. */
static bool read_jvm(struct jfr_events *self, struct jfr_value event) {
    if (self->pid.i)
        return true;
    struct ptop_text version;
    char pid[32];
    snprintf(pid, sizeof pid, "%" PRId64, integer(self, event, "pid"));
    return text_of(self, event, "jvmVersion", &version) &&
           ptop_add_fact(self->constants.profile, "JVM", version, self->constants.err) &&
           ptop_intern_string(self->constants.profile, ptop_text_of(pid), &self->pid,
                              self->constants.err);
}

static bool note_allocation_sample(struct jfr_events *self, struct jfr_value event) {
    (void)event;
    self->has_allocation_samples = true;
    return true;
}

static bool note_loss(struct jfr_events *self, struct jfr_value event) {
    (void)event;
    self->has_lost_data = true;
    return true;
}

struct handler {
    const char *type;
    bool (*read)(struct jfr_events *self, struct jfr_value event);
};

static bool read_with(struct jfr_events *self, const struct handler *handlers, size_t count) {
    for (struct jfr_event event = {.end = JFR_HEADER_BYTES};
         jfr_next_event(self->constants.chunk, &event);)
        for (size_t i = 0; event.value.type && i < count; i++)
            if (ptop_text_is(event.value.type->name, handlers[i].type))
                TRY(handlers[i].read(self, event.value));
    return true;
}

bool jfr_read_events(struct jfr_events *self) {
    /* Events are in no order, and these change the meaning of the others. */
    static const struct handler first[] = {{"jdk.ActiveSetting", read_setting},
                                           {"jdk.JVMInformation", read_jvm},
                                           {"jdk.ObjectAllocationSample", note_allocation_sample},
                                           {"jdk.DataLoss", note_loss}};
    static const struct handler then[] = {
        {EXECUTION_SAMPLE, read_execution_sample},
        {"jdk.NativeMethodSample", read_native_sample},
        {"jdk.CPUTimeSample", read_cpu_time_sample},
        {"profiler.WallClockSample", read_wall_sample},
        {"jdk.ObjectAllocationSample", read_allocation_sample},
        {"jdk.ObjectAllocationInNewTLAB", read_buffer_allocation},
        {"jdk.ObjectAllocationOutsideTLAB", read_buffer_allocation},
        {"jdk.JavaMonitorEnter", read_monitor_enter},
        {"jdk.JavaMonitorWait", read_monitor_wait},
        {"jdk.ThreadPark", read_park},
        {"jdk.GarbageCollection", read_collection},
        {"jdk.GCPhasePause", read_collection},
    };
    return read_with(self, first, PTOP_COUNT(first)) && read_with(self, then, PTOP_COUNT(then));
}

static void set_interval(struct ptop_profile *profile, const char *name, int64_t interval) {
    const ptop_measure_id id = ptop_find_measure(profile, name);
    if (id.i != PTOP_NO_ROW)
        profile->measures.at[id.i].interval = interval;
}

bool jfr_finish_events(struct jfr_events *self) {
    static const char *const clocks[] = {"", "cpu", "itimer", "ctimer", "cpu-clock"};
    static const char *const defaults[] = {"cpu", "cpu-time", PTOP_WALL_MEASURE, "alloc-bytes",
                                           PTOP_LOCK_WAIT_MEASURE};
    struct ptop_profile *profile = self->constants.profile;
    const struct ptop_text event = ptop_string_text(profile, self->sampled_event);
    /* The interval of any other event, such as cache misses, is no time. */
    for (size_t i = 0; i < PTOP_COUNT(clocks); i++)
        if (ptop_text_is(event, clocks[i]))
            set_interval(profile, "cpu", self->interval);
    set_interval(profile, PTOP_WALL_MEASURE,
                 !self->wall_interval && ptop_text_is(event, "wall") ? self->interval
                                                                     : self->wall_interval);
    for (size_t i = 0; i < PTOP_COUNT(defaults) && profile->default_measure.i == PTOP_NO_ROW; i++)
        profile->default_measure = ptop_find_measure(profile, defaults[i]);
    for (uint32_t i = 0; i < profile->threads.len; i++)
        profile->threads.at[i].pid = self->pid;
    return ptop_add_fact(profile, "Sampled event", event, self->constants.err) &&
           (!self->constants.has_truncated_stacks ||
            ptop_add_warning(profile, self->constants.err,
                             "stacks under [truncated] lack their outer calls; record with java "
                             "-XX:FlightRecorderOptions:stackdepth=2048"));
}
