#include "importers/formats/v8/call_frame.h"

#include "core/model/builder.h"
#include "importers/encoding/json/scalar.h"
#include "importers/formats/firefox/location_text.h"

static bool read_field(struct v8_call_frame *frame, struct ptop_profile *profile,
                       struct ptop_json *json, struct ptop_text key) {
    if (ptop_text_is(key, "functionName")) {
        frame->has_name = true;
        return ptop_json_intern(json, profile, &frame->name);
    }
    if (ptop_text_is(key, "url"))
        return ptop_json_intern(json, profile, &frame->url);
    if (ptop_text_is(key, "lineNumber"))
        return ptop_json_position(json, 0, &frame->line);
    if (ptop_text_is(key, "columnNumber"))
        return ptop_json_position(json, 0, &frame->column);
    return ptop_json_skip(json);
}

bool v8_call_frame_read(struct v8_call_frame *frame, struct ptop_profile *profile,
                        struct ptop_json *json, struct ptop_text key) {
    if (!ptop_text_is(key, "callFrame"))
        return read_field(frame, profile, json, key);
    frame->has_name = true;
    TRY(ptop_json_enter_object(json));
    while (ptop_json_next_key(json, &key))
        TRY(read_field(frame, profile, json, key));
    return !json->failed;
}

enum kind { PROGRAM, IDLE, COLLECTOR, NATIVE, SCRIPT };

static const struct {
    const char *function, *category;
    enum ptop_color color;
    uint32_t flags;
} kinds[] = {
    [PROGRAM] = {"(program)", "Other", PTOP_COLOR_GREY, 0},
    [IDLE] = {"(idle)", "Idle", PTOP_COLOR_FAINT, 0},
    [COLLECTOR] = {"(garbage collector)", "GC / CC", PTOP_COLOR_ORANGE, 0},
    [NATIVE] = {NULL, "Native", PTOP_COLOR_BLUE, PTOP_FUNCTION_RELEVANT_FOR_JS},
    [SCRIPT] = {NULL, "JavaScript", PTOP_COLOR_YELLOW, PTOP_FUNCTION_JS},
};

static enum kind kind_of(const struct v8_call_frame *frame, struct ptop_text name) {
    for (enum kind kind = PROGRAM; kind < NATIVE; kind++)
        if (ptop_text_is(name, kinds[kind].function))
            return kind;
    return frame->url.i || frame->line ? SCRIPT : NATIVE;
}

bool v8_call_frame_locate(const struct v8_call_frame *frame, struct ptop_profile *profile,
                          ptop_location_id *out, struct ptop_error *err) {
    static const struct table no_extensions;
    const struct ptop_text name = ptop_string_text(profile, frame->name);
    out->i = 0;
    if (ptop_text_is(name, "(root)"))
        return true;
    const enum kind kind = kind_of(frame, name);
    struct ptop_function function = {.name = frame->name,
                                     .file = frame->url,
                                     .line = frame->line,
                                     .column = frame->column,
                                     .flags = kinds[kind].flags};
    struct ptop_category category = {.color = kinds[kind].color};
    struct ptop_location location = {0};
    const struct ptop_text url =
        frame->url.i ? ptop_string_text(profile, frame->url) : ptop_text_of("<unknown>");
    TRY(name.len || ptop_intern_string(profile, ptop_text_of("(anonymous)"), &function.name, err));
    TRY(kind != SCRIPT ||
        location_intern_resource(profile, url, &no_extensions, &function.resource, err));
    return ptop_intern_string(profile, ptop_text_of(kinds[kind].category), &category.name, err) &&
           ptop_intern_category(profile, category, &location.category, err) &&
           ptop_intern_function(profile, &function, &location.function, err) &&
           ptop_intern_location(profile, &location, out, err);
}
