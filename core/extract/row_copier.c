#include "core/extract/row_copier.h"

#include <stdlib.h>

#include "core/extract/arguments.h"
#include "core/model/builder.h"

bool ptop_row_copier_init(struct ptop_row_copier *out, const struct ptop_profile *from,
                          const struct ptop_query *query, struct ptop_profile *into,
                          struct ptop_error *err) {
    *out = (struct ptop_row_copier){
        .from = from, .into = into, .err = err, .split = ptop_query_split(query)};
    return PTOP_NEW(out->strings, from->strings.texts.len, err) &&
           PTOP_NEW(out->functions, from->functions.len, err) &&
           PTOP_NEW(out->locations, from->locations.len, err) &&
           PTOP_NEW(out->labels, from->labels.len, err) &&
           ptop_all_stacks_transform(from, query, &out->stacks, err) &&
           PTOP_NEW(out->upright, out->stacks.weighted.len, err) &&
           (!query->invert || PTOP_NEW(out->inverted, out->stacks.weighted.len, err));
}

void ptop_row_copier_free(struct ptop_row_copier *self) {
    ptop_all_stacks_free(&self->stacks);
    free(self->labels);
    free(self->strings);
    free(self->functions);
    free(self->locations);
    free(self->upright);
    free(self->inverted);
    free(self->chain.at);
    ptop_buffer_free(&self->payload);
}

bool ptop_row_copier_string(struct ptop_row_copier *self, ptop_string_id *id) {
    ptop_string_id *copy = &self->strings[id->i];
    TRY(copy->i || !id->i ||
        ptop_intern_string(self->into, ptop_string_text(self->from, *id), copy, self->err));
    *id = *copy;
    return true;
}

bool ptop_row_copier_name(struct ptop_row_copier *self, ptop_string_id *id,
                          struct ptop_text (*cut)(struct ptop_text)) {
    const struct ptop_text name = ptop_string_text(self->from, *id);
    const struct ptop_text kept = self->omits_arguments ? cut(name) : name;
    if (kept.len == name.len)
        return ptop_row_copier_string(self, id);
    self->had_arguments = true;
    return ptop_intern_string(self->into, kept, id, self->err);
}

static bool names_process(const struct ptop_profile *profile, ptop_string_id name) {
    for (uint32_t i = 0; i < profile->threads.len; i++)
        if (profile->threads.at[i].process_name.i == name.i)
            return true;
    return false;
}

/* Of a label, or of a root, whose key is "thread", "process" or that of a label. */
static bool copy_value(struct ptop_row_copier *self, struct ptop_text key, ptop_string_id *id) {
    if (!self->omits_arguments)
        return ptop_row_copier_string(self, id);
    if (ptop_text_contains(key, ptop_text_of("process")))
        return ptop_row_copier_name(self, id, ptop_process_without_arguments);
    if (ptop_text_contains(key, ptop_text_of("thread")))
        return ptop_row_copier_name(self, id,
                                    strchr(ptop_string(self->from, *id), ' ') &&
                                            names_process(self->from, *id)
                                        ? ptop_process_without_arguments
                                        : ptop_name_without_arguments);
    const struct ptop_text value = ptop_string_text(self->from, *id);
    const struct ptop_text kept = ptop_value_without_arguments(key, value);
    self->had_arguments |= kept.len < value.len;
    return ptop_intern_string(self->into, kept, id, self->err);
}

bool ptop_row_copier_labels(struct ptop_row_copier *self, ptop_labels_id *id) {
    const struct ptop_label *rows = self->from->labels.at;
    uint32_t row = id->i;
    for (; row && !self->labels[row].i; row = rows[row].rest.i)
        TRY(PTOP_PUSH(&self->chain, self->err, row));
    for (*id = self->labels[row]; self->chain.len;) {
        row = self->chain.at[--self->chain.len];
        struct ptop_label label = rows[row];
        label.rest = *id;
        TRY(copy_value(self, ptop_string_text(self->from, label.key), &label.value) &&
            ptop_row_copier_string(self, &label.key) && ptop_row_copier_string(self, &label.unit) &&
            ptop_intern_label(self->into, &label, id, self->err));
        self->labels[row] = *id;
    }
    return true;
}

bool ptop_row_copier_category(struct ptop_row_copier *self, ptop_category_id *id) {
    struct ptop_category category = self->from->categories.at[id->i];
    return !id->i || (ptop_row_copier_string(self, &category.name) &&
                      ptop_intern_category(self->into, category, id, self->err));
}

static bool copy_library(struct ptop_row_copier *self, ptop_library_id *id) {
    struct ptop_library library = self->from->libraries.at[id->i];
    return !id->i || (ptop_row_copier_string(self, &library.name) &&
                      ptop_row_copier_string(self, &library.path) &&
                      ptop_row_copier_string(self, &library.debug_name) &&
                      ptop_row_copier_string(self, &library.breakpad_id) &&
                      ptop_row_copier_string(self, &library.build_id) &&
                      ptop_intern_library(self->into, &library, id, self->err));
}

static bool copy_resource(struct ptop_row_copier *self, ptop_resource_id *id) {
    struct ptop_resource resource = self->from->resources.at[id->i];
    return !id->i ||
           (ptop_row_copier_string(self, &resource.name) &&
            ptop_intern_resource(self->into, resource.name, resource.type, id, self->err));
}

static bool copy_function(struct ptop_row_copier *self, ptop_function_id *id) {
    struct ptop_function function = self->from->functions.at[id->i];
    ptop_function_id *copy = &self->functions[id->i];
    /* The root of a split may be named after a command line. */
    const bool is_root = function.flags & PTOP_FUNCTION_ROOT;
    function.flags &= ~(uint32_t)PTOP_FUNCTION_MADE;
    TRY(copy->i ||
        ((is_root ? copy_value(self, self->split.key, &function.name)
                  : ptop_row_copier_name(self, &function.name, ptop_function_without_arguments)) &&
         ptop_row_copier_string(self, &function.file) &&
         ptop_row_copier_string(self, &function.file_identity) &&
         copy_resource(self, &function.resource) &&
         ptop_intern_function(self->into, &function, copy, self->err)));
    *id = *copy;
    return true;
}

static bool intern_copy(struct ptop_row_copier *self, struct ptop_location location,
                        ptop_location_id *out) {
    return copy_function(self, &location.function) && copy_library(self, &location.library) &&
           ptop_row_copier_category(self, &location.category) &&
           ptop_intern_location(self->into, &location, out, self->err);
}

/* A node keeps its category under any parent, so its location names that where it must. */
static bool copy_location(struct ptop_row_copier *self, ptop_stack_node node, ptop_stack_id parent,
                          ptop_location_id *out) {
    const struct ptop_profile *from = self->from, *into = self->into;
    const ptop_stack_id stack = self->stacks.weighted.stack[node];
    const ptop_location_id id = from->stacks.location[stack.i];
    struct ptop_location location = from->locations.at[id.i];
    const ptop_category_id inherited =
        parent.i ? into->stacks.category[parent.i] : into->default_category;
    const ptop_category_id own = from->stacks.category[stack.i];
    ptop_category_id wanted = own;
    TRY(ptop_row_copier_category(self, &wanted));

    const ptop_function_id function = self->stacks.weighted.base.function[node];
    if (function.i != location.function.i)
        return intern_copy(self, (struct ptop_location){.function = function, .category = own},
                           out);
    if (location.category.i ? location.category.i != own.i : inherited.i != wanted.i) {
        location.category = own;
        return intern_copy(self, location, out);
    }
    TRY(self->locations[id.i].i || intern_copy(self, location, &self->locations[id.i]));
    *out = self->locations[id.i];
    return true;
}

static bool extend(struct ptop_row_copier *self, ptop_stack_node node, ptop_stack_id *stack) {
    ptop_location_id location;
    return copy_location(self, node, *stack, &location) &&
           ptop_intern_stack(self->into, *stack, location, stack, self->err);
}

static bool copy_upright(struct ptop_row_copier *self, ptop_stack_node node, ptop_stack_id *out) {
    for (; node && !self->upright[node].i; node = self->stacks.weighted.base.parent[node])
        TRY(PTOP_PUSH(&self->chain, self->err, node));
    for (*out = self->upright[node]; self->chain.len;) {
        node = self->chain.at[--self->chain.len];
        TRY(extend(self, node, out));
        self->upright[node] = *out;
    }
    return true;
}

static bool copy_inverted(struct ptop_row_copier *self, ptop_stack_node leaf, ptop_stack_id *out) {
    *out = self->inverted[leaf];
    for (ptop_stack_node node = out->i ? 0 : leaf; node;
         node = self->stacks.weighted.base.parent[node])
        TRY(extend(self, node, out));
    self->inverted[leaf] = *out;
    return true;
}

bool ptop_row_copier_stack(struct ptop_row_copier *self, ptop_thread_id thread, ptop_stack_id *id) {
    const ptop_stack_node node = ptop_all_stacks_end(&self->stacks, thread, *id);
    return (self->inverted ? copy_inverted : copy_upright)(self, node, id);
}
