#include "importers/formats/export_payload.h"

#include <stdlib.h>

#include "importers/encoding/json/scanner.h"

enum { MOST_REPLACEABLE = 256 }; /* bounds the search for a repeated key */

struct payload_member *payload_find(const struct payload *self, struct ptop_text key) {
    for (uint32_t i = 0; i < PTOP_MIN(self->members.len, MOST_REPLACEABLE); i++)
        if (ptop_text_equal(self->members.at[i].key, key))
            return &self->members.at[i];
    return NULL;
}

static bool keep(struct payload *self, struct ptop_text *text, struct ptop_error *err) {
    TRY(ptop_buffer_append(&self->bytes, *text, err));
    text->at = self->bytes.at + self->bytes.len - text->len;
    return true;
}

static bool read_member(struct payload *self, struct ptop_json *json, struct ptop_text key) {
    struct payload_member member = {.key = key};
    TRY(keep(self, &member.key, json->err));
    if (ptop_text_is(member.key, "type") && ptop_json_peek(json) == PTOP_JSON_STRING)
        return ptop_json_string(json, &self->type) && keep(self, &self->type, json->err);
    TRY(ptop_json_raw(json, &member.json) && keep(self, &member.json, json->err));
    struct payload_member *earlier = payload_find(self, member.key);
    if (earlier)
        *earlier = member;
    return earlier || PTOP_PUSH(&self->members, json->err, member);
}

static bool read_members(struct payload *self, struct ptop_text text, struct ptop_error *err) {
    struct ptop_json json;
    ptop_json_open_text(&json, text, err);
    bool ok = ptop_json_enter_object(&json);
    for (struct ptop_text key; ok && ptop_json_next_key(&json, &key);)
        ok = read_member(self, &json, key);
    ptop_json_close(&json);
    return ok && !json.failed;
}

static void look_up(const struct payload *self, const struct ptop_thread *thread,
                    struct ptop_text key) {
    struct payload_member *member = payload_find(self, key);
    uint64_t index;
    if (!member || !ptop_text_to_u64(member->json, &index))
        return;
    member->is_listed = true;
    if (thread->payload_strings != PTOP_NO_ROW &&
        index < self->profile->payload_strings.at[thread->payload_strings].len)
        member->listed = self->profile->payload_strings.at[thread->payload_strings].at[index];
}

bool payload_read(struct payload *self, const struct ptop_thread *thread, ptop_payload_id first,
                  ptop_payload_id second, struct ptop_error *err) {
    const struct ptop_profile *profile = self->profile;
    const struct ptop_text texts[] = {ptop_text_of(profile->payloads.at + first.i),
                                      ptop_text_of(profile->payloads.at + second.i)};
    self->members.len = 0;
    self->bytes.len = 0;
    self->type = ptop_text_of("");
    /* Decoded text is never longer than its JSON, so the bytes will not move under the members. */
    TRY(ptop_buffer_reserve(&self->bytes, texts[0].len + texts[1].len, err));
    for (size_t i = 0; i < PTOP_COUNT(texts); i++)
        TRY(!texts[i].len || read_members(self, texts[i], err));

    if (ptop_text_is(self->type, "CompositorScreenshot"))
        look_up(self, thread, ptop_text_of("url"));
    ptop_string_id type;
    if (!self->members.len || !ptop_strings_find(&profile->strings, self->type, &type))
        return true;
    for (uint32_t i = 0; i < profile->field_schemas.len; i++) {
        const struct ptop_field_schema *field = &profile->field_schemas.at[i];
        if (field->payload_type.i == type.i && field->format == PTOP_FIELD_STRING_INDEX)
            look_up(self, thread, ptop_string_text(profile, field->key));
    }
    return true;
}

void payload_free(struct payload *self) {
    free(self->members.at);
    ptop_buffer_free(&self->bytes);
}
