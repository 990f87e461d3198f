#include "importers/formats/profile_capture/shape.h"

#include <stdio.h>

#include "core/model/builder.h"

void shape_complain(struct shape_fault *fault, const struct ptop_json *json, const char *key,
                    const char *expected, const char *format, ...) {
    if (fault->found)
        return;
    fault->found = true;
    va_list arguments;
    va_start(arguments, format);
    ptop_error_vset(&fault->error, PTOP_E_INVALID, expected, SHAPE_HINT, format, arguments);
    va_end(arguments);
    ptop_json_locate(json, &fault->error);
    if (key) {
        const size_t len = strlen(fault->error.path);
        snprintf(fault->error.path + len, sizeof fault->error.path - len, "/%s", key);
    }
}

/* 2.0 and 2e0 are integers too. */
static uint64_t integer_of(const struct ptop_json_member *member) {
    double number;
    if (member->is_plain && !member->decimal.places && !member->decimal.is_negative)
        return member->decimal.digits;
    const bool is_whole = ptop_scalar_number(member->text, &number) && number >= 0 &&
                          number < 0x1p53 && (double)(int64_t)number == number;
    return is_whole ? (uint64_t)number : UINT64_MAX;
}

static inline bool judge(const struct ptop_json_member *member, const struct shape_key *key,
                         struct ptop_profile *profile, struct ptop_name_cache *names,
                         uint64_t *value, bool *valid, struct ptop_error *err) {
    const bool is_integer = key->type == SHAPE_COUNT || key->type == SHAPE_POSITIVE;
    *valid = false;
    *value = 0;
    if (member->type != (is_integer ? PTOP_JSON_NUMBER : PTOP_JSON_STRING))
        return true;
    if (is_integer) {
        const uint64_t integer = integer_of(member);
        *valid = integer >= (key->type == SHAPE_POSITIVE) && integer >> 53 == 0;
        *value = *valid ? integer : 0;
        return true;
    }
    if (key->type == SHAPE_NAME) {
        ptop_string_id id;
        TRY(names ? ptop_name_cache_intern(names, profile, member->text, &id, err)
                  : ptop_intern_string(profile, member->text, &id, err));
        *value = id.i;
    }
    for (size_t i = 0; !*value && i < PTOP_COUNT(key->choices) && key->choices[i].len; i++)
        *value = ptop_short_text_equal(member->text, key->choices[i]) ? i + 1 : 0;
    *valid = *value != 0;
    return true;
}

bool shape_read_value(struct ptop_json *json, struct ptop_profile *profile,
                      const struct shape_key *key, uint64_t *value, bool *valid) {
    struct ptop_json_member member = {.type = ptop_json_peek(json)};
    return ptop_json_scalar(json, &member.text) &&
           judge(&member, key, profile, NULL, value, valid, json->err);
}

bool shape_enter(struct ptop_json *json, enum ptop_json_type type, struct shape_fault *fault) {
    const enum ptop_json_type found = ptop_json_peek(json);
    if (found == type)
        return type == PTOP_JSON_OBJECT ? ptop_json_enter_object(json)
                                        : ptop_json_enter_array(json);
    shape_complain(fault, json, NULL, ptop_json_type_name(type), "found %s where %s belongs",
                   ptop_json_type_name(found), ptop_json_type_name(type));
    ptop_json_skip(json);
    return false;
}

/* Writers keep to one order, so the search starts after the previous key. */
static uint32_t find_key(const struct shape_key *keys, uint32_t count, uint32_t from,
                         struct ptop_text name) {
    for (uint32_t i = from; i < from + count; i++) {
        const uint32_t key = i < count ? i : i - count;
        if (ptop_short_text_equal(keys[key].name, name))
            return key;
    }
    return count;
}

bool shape_read_object(struct ptop_json *json, struct ptop_profile *profile,
                       struct ptop_name_cache *names, const struct shape_key *keys, uint32_t count,
                       struct shape_object *out, struct shape_fault *fault) {
    *out = (struct shape_object){0};
    uint32_t next = 0;
    for (struct ptop_json_member member; ptop_json_next_member(json, &member);) {
        const uint32_t key = find_key(keys, count, next, member.key);
        if (key == count) {
            shape_complain(fault, json, NULL, "only the keys of ProfileCapture 1.0",
                           "the key \"%.*s\" is unknown", PTOP_TEXT_ARG(member.key));
            TRY(ptop_json_skip_rest(json, &member));
            continue;
        }
        bool valid;
        TRY(judge(&member, &keys[key], profile, names, &out->values[key], &valid, json->err) &&
            ptop_json_skip_rest(json, &member));
        out->seen |= SHAPE_BIT(key);
        out->invalid = valid ? out->invalid & ~SHAPE_BIT(key) : out->invalid | SHAPE_BIT(key);
        next = key + 1;
    }
    return !json->failed;
}

void shape_check(const struct ptop_json *json, const struct shape_key *keys,
                 const struct shape_object *object, uint32_t required, uint32_t allowed,
                 struct shape_fault *fault) {
    const uint32_t missing = required & ~object->seen, misplaced = object->seen & ~allowed;
    const uint32_t wrong = missing ? missing : misplaced ? misplaced : object->invalid;
    if (!wrong)
        return;
    const struct shape_key *key = &keys[__builtin_ctz(wrong)];
    if (missing)
        shape_complain(fault, json, NULL, "every required key", "the key \"%s\" is missing",
                       key->name.at);
    else if (misplaced)
        shape_complain(fault, json, key->name.at, "only the keys of this kind of record",
                       "the key \"%s\" does not belong in this kind of record", key->name.at);
    else
        shape_complain(fault, json, key->name.at, key->expected, "%s is not %s", key->name.at,
                       key->expected);
}
