#include "importers/unwind/hotspot/jvm.h"

#include <stdlib.h>

#include "core/model/builder.h"
#include "importers/symbols/origin.h"
#include "importers/unwind/hotspot/state.h"

enum { MOST_BYTES_HELD = 64 << 20 };

bool ptop_jvm_open(int memory, const struct ptop_module *library, struct ptop_jvm **out,
                   struct ptop_error *err) {
    const struct ptop_binary *binary = library->object->binary;
    struct hotspot_layout layout;
    *out = NULL;
    if (!binary || !hotspot_layout_read(&layout, memory, ptop_binary_elf(binary), library->bias))
        return true;
    TRY(PTOP_NEW(*out, 1, err));
    (*out)->layout = layout;
    return true;
}

void ptop_jvm_free(struct ptop_jvm *jvm) {
    if (!jvm)
        return;
    hotspot_code_cache_free(&jvm->code);
    hotspot_methods_free(&jvm->methods);
    free(jvm);
}

static bool push_method(struct ptop_jvm *jvm, struct ptop_profile *profile,
                        struct hotspot_method *method, struct ptop_location location,
                        ptop_stack_id *stack, struct ptop_error *err) {
    struct ptop_function function = {.flags = ptop_origin_flags(PTOP_ORIGIN_JAVA)};
    TRY(method->function.i ||
        (ptop_intern_string(profile, ptop_text_of(method->name), &function.name, err) &&
         ptop_intern_string(profile, ptop_text_of(method->file), &function.file, err) &&
         ptop_intern_function(profile, &function, &method->function, err)));
    TRY(jvm->category.i || ptop_intern_origin(profile, PTOP_ORIGIN_JAVA, &jvm->category, err));
    location.function = method->function;
    location.category = jvm->category;
    ptop_location_id id;
    return ptop_intern_location(profile, &location, &id, err) &&
           ptop_intern_stack(profile, *stack, id, stack, err);
}

static uint32_t line_of(const struct ptop_jvm *jvm, const struct hotspot_method *method,
                        int64_t bytecode) {
    return hotspot_line_of(ptop_buffer_text(&method->line_table), jvm->layout.release, bytecode);
}

static bool push_scopes(struct ptop_jvm *jvm, struct ptop_profile *profile,
                        const struct hotspot_blob *blob, const struct hotspot_scopes *scopes,
                        int64_t time, ptop_stack_id *stack, struct ptop_error *err) {
    for (uint32_t i = scopes->len; i-- > 0;) {
        struct hotspot_method *method;
        TRY(hotspot_methods_find(&jvm->methods, &jvm->layout,
                                 hotspot_blob_method(blob, scopes->at[i]), time, &method, err));
        if (!method)
            return ptop_push_name(profile, PTOP_UNKNOWN_FUNCTION, PTOP_ORIGIN_JAVA, stack, err);
        const struct ptop_location location = {.line = line_of(jvm, method, scopes->at[i].bytecode),
                                               .flags =
                                                   i + 1 < scopes->len ? PTOP_LOCATION_INLINED : 0};
        TRY(push_method(jvm, profile, method, location, stack, err));
    }
    return true;
}

bool ptop_jvm_push(struct ptop_jvm *jvm, struct ptop_profile *profile, uint64_t address,
                   struct ptop_jvm_frame frame, int64_t time, ptop_stack_id *stack,
                   struct ptop_error *err) {
    if (jvm->code.bytes > MOST_BYTES_HELD)
        hotspot_code_cache_free(&jvm->code);
    if (jvm->methods.bytes > MOST_BYTES_HELD)
        hotspot_methods_free(&jvm->methods);
    const struct hotspot_blob *blob;
    TRY(hotspot_code_cache_find(&jvm->code, &jvm->layout, address, time, &blob, err));
    if (!blob)
        return ptop_push_name(profile, PTOP_UNKNOWN_FUNCTION, PTOP_ORIGIN_JIT, stack, err);
    if (blob->kind == HOTSPOT_COMPILED) {
        struct hotspot_scopes scopes;
        hotspot_blob_scopes(blob, &jvm->layout, address, frame.is_caller, &scopes);
        if (scopes.len)
            return push_scopes(jvm, profile, blob, &scopes, time, stack, err);
        frame.method = blob->method;
    }
    struct hotspot_method *method;
    TRY(hotspot_methods_find(&jvm->methods, &jvm->layout, frame.method, time, &method, err));
    if (!method) {
        if (!jvm->call_stub)
            jvm->call_stub = hotspot_pointer(&jvm->layout, 0, HS_CALL_STUB_RETURN);
        const char *name = blob->kind == HOTSPOT_COMPILED || !*blob->name ? PTOP_UNKNOWN_FUNCTION
                           : address + 1 == jvm->call_stub                ? "call_stub"
                                                                          : blob->name;
        return ptop_push_name(profile, name, PTOP_ORIGIN_JIT, stack, err);
    }
    const uint64_t bytecode = frame.bytecode - method->bytecodes;
    const struct ptop_location location = {
        .line = bytecode < method->bytecode_count ? line_of(jvm, method, (int64_t)bytecode) : 0};
    return push_method(jvm, profile, method, location, stack, err);
}
