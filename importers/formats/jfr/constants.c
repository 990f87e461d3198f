#include "importers/formats/jfr/constants.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/model/builder.h"
#include "importers/symbols/jit_names.h"
#include "importers/symbols/origin.h"

void jfr_constants_end_chunk(struct jfr_constants *self) {
    struct ptop_map *const maps[] = {&self->strings, &self->classes, &self->methods, &self->stacks,
                                     &self->threads};
    for (size_t i = 0; i < PTOP_COUNT(maps); i++) {
        ptop_map_free(maps[i]);
        *maps[i] = (struct ptop_map){0};
    }
}

void jfr_constants_free(struct jfr_constants *self) {
    jfr_constants_end_chunk(self);
    ptop_map_free(&self->thread_of_ids);
    ptop_buffer_free(&self->text);
    free(self->frames.at);
}

static bool recall(const struct ptop_map *map, uint64_t key, uint32_t *row) {
    const uint32_t known = ptop_map_get(map, key);
    *row = known ? known - 1 : 0;
    return known != 0;
}

static bool remember(struct ptop_map *map, uint64_t key, uint32_t row, struct ptop_error *err) {
    uint32_t *slot = ptop_map_slot(map, key, err);
    TRY(slot);
    *slot = row + 1;
    return true;
}

/* Many names can be made of one long string, so each is paid for. */
static bool intern_built(struct jfr_constants *self, uint32_t at, ptop_string_id *out) {
    jfr_spend(self->chunk, at, self->text.len);
    return ptop_intern_string(self->profile, ptop_buffer_text(&self->text), out, self->err);
}

bool jfr_intern_text(struct jfr_constants *self, struct jfr_value of, const char *field,
                     ptop_string_id *out) {
    const struct jfr_value value = jfr_as_string(self->chunk, jfr_get(self->chunk, of, field));
    if (recall(&self->strings, value.at, &out->i) || !value.type)
        return true;
    uint32_t at = value.at;
    self->text.len = 0;
    return jfr_read_string(self->chunk, &at, &self->text, self->err) &&
           intern_built(self, at, out) && remember(&self->strings, value.at, out->i, self->err);
}

static struct ptop_text element_type(struct ptop_text code) {
    static const char codes[] = "ZBCSIJFD";
    static const char *const names[] = {"boolean", "byte", "char",  "short",
                                        "int",     "long", "float", "double"};
    const char *found = code.len == 1 ? memchr(codes, code.at[0], PTOP_COUNT(names)) : NULL;
    if (found)
        return ptop_text_of(names[found - codes]);
    if (ptop_text_strip_suffix(&code, ";"))
        ptop_text_strip_prefix(&code, "L");
    return code;
}

bool jfr_intern_class(struct jfr_constants *self, struct jfr_value class, ptop_string_id *out) {
    if (recall(&self->classes, class.at, &out->i))
        return true;
    TRY(jfr_intern_text(self, class, "name", out));
    struct ptop_text name = ptop_string_text(self->profile, *out);
    size_t dimensions = 0;
    while (ptop_text_strip_prefix(&name, "["))
        dimensions++;
    self->text.len = 0;
    TRY(ptop_java_name(dimensions ? element_type(name) : name, ptop_text_of(""), &self->text,
                       self->err));
    self->text.len--; /* the dot before a method */
    for (; dimensions; dimensions--)
        TRY(ptop_buffer_append(&self->text, ptop_text_of("[]"), self->err));
    return intern_built(self, class.at, out) &&
           remember(&self->classes, class.at, out->i, self->err);
}

/* The result has no line. async-profiler gives native code a descriptor that no Java method can
 * have, and its library in place of a class. */
static bool intern_method(struct jfr_constants *self, struct jfr_value method,
                          ptop_location_id *out) {
    if (recall(&self->methods, method.at, &out->i))
        return true;
    struct ptop_profile *profile = self->profile;
    struct ptop_error *err = self->err;
    struct ptop_function function = {0};
    ptop_string_id class, descriptor;
    TRY(jfr_intern_text(self, jfr_get(self->chunk, method, "type"), "name", &class) &&
        jfr_intern_text(self, method, "name", &function.name) &&
        jfr_intern_text(self, method, "descriptor", &descriptor));
    const struct ptop_text owner = ptop_string_text(profile, class),
                           name = ptop_string_text(profile, function.name),
                           signature = ptop_string_text(profile, descriptor);
    enum ptop_origin origin = PTOP_ORIGIN_OTHER;
    jfr_spend(self->chunk, method.at, owner.len + name.len);
    if (!name.len) {
        TRY(ptop_intern_string(profile, ptop_text_of(PTOP_UNKNOWN_FUNCTION), &function.name, err));
    } else if (ptop_text_is(signature, "(Lk;)L;")) {
        origin = PTOP_ORIGIN_KERNEL;
    } else if (ptop_text_is(signature, "()L;") || !owner.len) {
        origin = PTOP_ORIGIN_SYSTEM;
        TRY(ptop_intern_symbol(profile, name, &function.name, err) &&
            (!owner.len ||
             ptop_intern_resource(profile, class, PTOP_RESOURCE_LIBRARY, &function.resource, err)));
    } else {
        origin = PTOP_ORIGIN_JAVA;
        self->text.len = 0;
        TRY(ptop_java_name(owner, name, &self->text, err) &&
            intern_built(self, method.at, &function.name));
    }
    function.flags = ptop_origin_flags(origin);
    struct ptop_location location = {0};
    return ptop_intern_function(profile, &function, &location.function, err) &&
           ptop_intern_origin(profile, origin, &location.category, err) &&
           ptop_intern_location(profile, &location, out, err) &&
           remember(&self->methods, method.at, out->i, err);
}

static bool add_frame(struct jfr_constants *self, struct jfr_value frame) {
    ptop_location_id id;
    ptop_string_id type;
    TRY(intern_method(self, jfr_get(self->chunk, frame, "method"), &id) &&
        jfr_intern_text(self, frame, "type", &type));
    struct ptop_location location = self->profile->locations.at[id.i];
    const int64_t line = jfr_integer(self->chunk, frame, "lineNumber");
    location.line = line > 0 && line <= INT32_MAX ? (uint32_t)line : 0;
    if (ptop_text_is(ptop_string_text(self->profile, type), "Inlined"))
        location.flags = PTOP_LOCATION_INLINED;
    return ptop_intern_location(self->profile, &location, &id, self->err) &&
           PTOP_PUSH(&self->frames, self->err, id);
}

bool jfr_intern_stack(struct jfr_constants *self, struct jfr_value trace, ptop_stack_id *out) {
    if (recall(&self->stacks, trace.at, &out->i))
        return true;
    self->frames.len = 0;
    struct jfr_array frames = jfr_get_array(self->chunk, trace, "frames");
    for (struct jfr_value frame; jfr_next_item(self->chunk, &frames, &frame);)
        TRY(add_frame(self, frame));
    if (jfr_integer(self->chunk, trace, "truncated")) {
        self->has_truncated_stacks = true;
        TRY(ptop_push_name(self->profile, "[truncated]", PTOP_ORIGIN_OTHER, out, self->err));
    }
    TRY(out->i || self->frames.len ||
        ptop_push_name(self->profile, PTOP_UNKNOWN_FUNCTION, PTOP_ORIGIN_OTHER, out, self->err));
    for (uint32_t i = self->frames.len; i-- > 0;)
        TRY(ptop_intern_stack(self->profile, *out, self->frames.at[i], out, self->err));
    return remember(&self->stacks, trace.at, out->i, self->err);
}

bool jfr_intern_thread(struct jfr_constants *self, struct jfr_value thread, ptop_thread_id *out) {
    if (recall(&self->threads, thread.at, &out->i))
        return true;
    /* A virtual thread has no id of the system's, and one of the JVM's own has none of Java's. */
    const uint32_t system_id = (uint32_t)jfr_integer(self->chunk, thread, "osThreadId"),
                   java_id = (uint32_t)jfr_integer(self->chunk, thread, "javaThreadId");
    const uint64_t ids = ptop_pair(system_id, java_id);
    if (!recall(&self->thread_of_ids, ids, &out->i)) {
        TRY(ptop_add_thread(self->profile, out, self->err) &&
            remember(&self->thread_of_ids, ids, out->i, self->err));
        struct ptop_thread *row = &self->profile->threads.at[out->i];
        char tid[32];
        snprintf(tid, sizeof tid, "%s%" PRIu32, system_id ? "" : "v",
                 system_id ? system_id : java_id);
        TRY(!ids || ptop_intern_string(self->profile, ptop_text_of(tid), &row->tid, self->err));
        TRY(jfr_intern_text(self, thread, "javaName", &row->name) &&
            (row->name.i || jfr_intern_text(self, thread, "osName", &row->name)) &&
            (row->name.i || ptop_intern_string(self->profile, ptop_text_of(ids ? tid : "JVM"),
                                               &row->name, self->err)));
    }
    return remember(&self->threads, thread.at, out->i, self->err);
}
