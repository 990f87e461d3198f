#include "importers/formats/profile_capture/writer.h"

#include <inttypes.h>

struct writer {
    const struct ptop_profile *profile;
    struct ptop_buffer *out;
    struct ptop_error *err;
};

#define PUT(writer, ...) ptop_buffer_printf((writer)->out, (writer)->err, __VA_ARGS__)

static bool put_string(const struct writer *writer, const char *before, ptop_string_id string) {
    return PUT(writer, "%s", before) &&
           ptop_buffer_append_json(writer->out, ptop_string_text(writer->profile, string),
                                   writer->err);
}

static bool put_catalog(const struct writer *writer) {
    const struct ptop_phase_log *log = &writer->profile->phase_log;
    for (enum ptop_phase_origin source = PTOP_PHASE_APP; source < PTOP_PHASE_ORIGIN_COUNT;
         source++) {
        TRY(PUT(writer, "%s\"%s\":[", source == PTOP_PHASE_APP ? "\"phaseCatalog\":{" : ",",
                ptop_phase_origin_name(source)));
        for (uint32_t i = 0; i < log->catalog[source].len; i++)
            TRY(put_string(writer, i ? "," : "", log->catalog[source].at[i]));
        TRY(PUT(writer, "]"));
    }
    return PUT(writer, "},");
}

static bool put_record(const struct writer *writer, uint64_t frame_id, uint32_t row) {
    const struct ptop_phase_record *record = &writer->profile->phase_log.records.at[row];
    const struct ptop_phase *phase = &writer->profile->phase_log.phases.at[record->phase.i];
    TRY(PUT(writer, "%s\n{\"kind\":\"%s\",\"source\":\"%s\",\"frameId\":%" PRIu64, row ? "," : "",
            record->skip_reason.i ? "skip" : "phase", ptop_phase_origin_name(phase->source),
            frame_id));
    TRY(put_string(writer, ",\"phase\":", phase->name));
    if (record->skip_reason.i)
        return put_string(writer, ",\"reason\":", record->skip_reason) && PUT(writer, "}");
    TRY(!phase->parent_source ||
        PUT(writer, ",\"parentSource\":\"%s\"", ptop_phase_origin_name(phase->parent_source)));
    TRY(!phase->parent_name.i || put_string(writer, ",\"parentPhase\":", phase->parent_name));
    return PUT(writer,
               ",\"startMicros\":%" PRId64 ",\"endMicros\":%" PRId64 ",\"durationMicros\":%" PRId64
               "}",
               record->start_us, record->start_us + record->duration_us, record->duration_us);
}

static bool put_completeness(const struct writer *writer) {
    const struct ptop_completeness *told = &writer->profile->completeness;
    TRY(PUT(writer,
            "\"completeness\":{\"status\":\"%s\",\"retainedEventCount\":%" PRIu32
            ",\"droppedEventCount\":%" PRIu64,
            ptop_status_name(told->status), writer->profile->phase_log.records.len, told->dropped));
    TRY(!told->reason.i || put_string(writer, ",\"incompleteReason\":", told->reason));
    TRY(!told->first_affected_frame ||
        PUT(writer, ",\"firstAffectedFrameId\":%" PRIu64, told->first_affected_frame));
    TRY(!told->last_affected_frame ||
        PUT(writer, ",\"lastAffectedFrameId\":%" PRIu64, told->last_affected_frame));
    return PUT(writer, "}");
}

bool ptop_capture_write(const struct ptop_profile *profile, struct ptop_buffer *out,
                        struct ptop_error *err) {
    const struct writer writer = {profile, out, err};
    const struct ptop_phase_log *log = &profile->phase_log;
    TRY(put_string(&writer, "{\"schemaVersion\":\"1.0\",\"captureId\":", log->capture_id));
    TRY(PUT(&writer,
            ",\"timeUnit\":\"microseconds\",\"frameLimit\":%" PRIu64 ",\"eventLimit\":%" PRIu64 ",",
            log->frame_limit, log->event_limit));
    TRY(put_catalog(&writer) && PUT(&writer, "\"records\":["));
    for (uint32_t i = 0; i < profile->frames.len; i++) {
        const struct ptop_frame *frame = &profile->frames.at[i];
        for (uint32_t row = frame->first_record; row < frame->first_record + frame->record_count;
             row++)
            TRY(put_record(&writer, frame->id, row));
    }
    return PUT(&writer, "\n],") && put_completeness(&writer) && PUT(&writer, "}\n");
}
