#include "importers/formats/firefox/link/setting.h"

bool ptop_link_leave_out(struct ptop_link_view *view, const char *what, struct ptop_text text,
                         struct ptop_error *err) {
    TRY(err->code == PTOP_E_QUERY);
    struct ptop_error reason = *err;
    return ptop_add_warning(view->profile, err, "the link's %s \"%.*s\" is not applied: %s", what,
                            PTOP_TEXT_ARG(text), reason.message);
}
