#include "importers/encoding/json/payload.h"

#include "importers/encoding/json/scanner.h"

static bool visit_member(struct ptop_json *json, struct ptop_text key, ptop_member_visitor *visit,
                         void *context) {
    const enum ptop_json_type type = ptop_json_peek(json);
    const char *first = json->at;
    struct ptop_text text;
    double number;
    if (type == PTOP_JSON_NUMBER) {
        TRY(ptop_json_number(json, &number));
        text = (struct ptop_text){first, (size_t)(json->at - first)};
        return visit(context, key, text, &number, json->err);
    }
    TRY(type == PTOP_JSON_STRING ? ptop_json_string(json, &text) : ptop_json_raw(json, &text));
    return type == PTOP_JSON_NULL || visit(context, key, text, NULL, json->err);
}

bool ptop_payload_parse(struct ptop_text payload, ptop_member_visitor *visit, void *context,
                        struct ptop_error *err) {
    struct ptop_json json;
    ptop_json_open_text(&json, payload, err);
    bool ok = ptop_json_enter_object(&json);
    for (struct ptop_text key; ok && ptop_json_next_key(&json, &key);)
        ok = visit_member(&json, key, visit, context);
    ptop_json_close(&json);
    return (ok && !json.failed) || err->code != PTOP_E_NOMEM;
}
