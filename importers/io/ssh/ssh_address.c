#include "importers/io/ssh/ssh_address.h"

#include <limits.h>
#include <strings.h>

#include "importers/io/http/url.h"

#define SCHEME "ssh://"
#define NAME_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"

bool ptop_is_ssh(const char *location) {
    return strncasecmp(location, SCHEME, strlen(SCHEME)) == 0;
}

static bool refuse(const char *fault, struct ptop_error *err) {
    return PTOP_FAIL(err, PTOP_E_ARGUMENTS, SCHEME "[USER@]HOST[:PORT]/PATH",
                     "Write it as in ssh://host/tmp/app.ptop or ssh://me@host/~/app.ptop.", "%s",
                     fault);
}

static bool is_name(const struct ptop_buffer *name, const char *allowed) {
    return name->len && name->at[0] != '-' && strspn(name->at, allowed) == name->len;
}

/* A domain account may be CORP\Ann Lee, or end in $. ssh can put the name into a ProxyCommand, so
 * nothing in it may end a shell's command, expand or start an option. */
static bool is_user_name(const struct ptop_buffer *name) {
    for (size_t i = 0; i < name->len; i++) {
        const char byte = name->at[i], next = name->at[i + 1];
        if (byte == '\\' || byte == ' ')
            TRY(i && next && next != '-');
        else
            TRY(byte == '$' ? i && !next : (byte & 0x80) || strchr(NAME_BYTES "@+", byte));
    }
    return name->len && name->at[0] != '-';
}

static bool take_user(struct ptop_text *authority, struct ptop_buffer *user,
                      struct ptop_error *err) {
    const char *at_sign = memrchr(authority->at, '@', authority->len);
    if (!at_sign)
        return true;
    const size_t length = (size_t)(at_sign - authority->at);
    if (memchr(authority->at, ':', length))
        return refuse("an ssh address holds no password: ssh will ask for it", err);
    TRY(ptop_url_decode(user, ptop_text_slice(*authority, 0, length), false, err));
    *authority = ptop_text_slice(*authority, length + 1, authority->len);
    return is_user_name(user) || refuse("that is not a user's name", err);
}

static bool take_host(struct ptop_text *authority, struct ptop_buffer *host,
                      struct ptop_error *err) {
    const bool is_bracketed = ptop_text_strip_prefix(authority, "[");
    const char *end = memchr(authority->at, is_bracketed ? ']' : ':', authority->len);
    const size_t length = end ? (size_t)(end - authority->at) : authority->len;
    TRY(ptop_url_decode(host, ptop_text_slice(*authority, 0, length), false, err));
    *authority = ptop_text_slice(*authority, length, authority->len);
    return (is_bracketed ? ptop_text_strip_prefix(authority, "]") && is_name(host, NAME_BYTES ":%")
                         : is_name(host, NAME_BYTES)) ||
           refuse("that is not a host's name", err);
}

/* scp's spelling, as in ssh://host:/path, leaves the port empty. */
static bool take_port(struct ptop_text rest, struct ptop_buffer *port, struct ptop_error *err) {
    uint64_t number;
    if (rest.len == 0 || ptop_text_is(rest, ":"))
        return true;
    if (!ptop_text_strip_prefix(&rest, ":") || !ptop_text_to_u64(rest, &number) || number == 0 ||
        number > UINT16_MAX)
        return refuse("the port is not a number from 1 to 65535", err);
    return ptop_buffer_printf(port, err, "%u", (unsigned)number);
}

static bool take_path(struct ptop_text path, struct ptop_buffer *out, struct ptop_error *err) {
    if (path.len <= 1)
        return refuse("the address names no file", err);
    TRY(!ptop_text_strip_prefix(&path, "/~/") || ptop_buffer_append(out, ptop_text_of("./"), err));
    TRY(ptop_url_decode(out, path, false, err));
    return out->len < PATH_MAX || refuse("the path is too long", err);
}

bool ptop_ssh_address_parse(const char *url, struct ptop_ssh_address *out, struct ptop_error *err) {
    *out = (struct ptop_ssh_address){0};
    url += strlen(SCHEME);
    struct ptop_text authority = {url, strcspn(url, "/")};
    const struct ptop_text path = ptop_text_of(url + authority.len);
    return take_user(&authority, &out->user, err) && take_host(&authority, &out->host, err) &&
           take_port(authority, &out->port, err) && take_path(path, &out->path, err);
}

bool ptop_ssh_host_parse(const char *text, struct ptop_ssh_address *out, struct ptop_error *err) {
    *out = (struct ptop_ssh_address){0};
    struct ptop_text authority = ptop_text_of(text + (ptop_is_ssh(text) ? strlen(SCHEME) : 0));
    bool ok = take_user(&authority, &out->user, err);
    const bool is_bare_ipv6 =
        authority.at[0] != '[' && strchr(authority.at, ':') != strrchr(authority.at, ':');
    if (ok && is_bare_ipv6)
        ok = ptop_buffer_append(&out->host, authority, err) &&
             (is_name(&out->host, NAME_BYTES ":%") || refuse("that is not a host's name", err));
    else if (ok)
        ok = take_host(&authority, &out->host, err) && take_port(authority, &out->port, err);
    if (!ok && err->code == PTOP_E_ARGUMENTS)
        return PTOP_FAIL(err, PTOP_E_ARGUMENTS, "[USER@]HOST[:PORT]",
                         "Write it as in --host me@server. Options for ssh go in ~/.ssh/config.",
                         "--host: %s", err->message);
    return ok;
}

void ptop_ssh_address_free(struct ptop_ssh_address *address) {
    ptop_buffer_free(&address->user);
    ptop_buffer_free(&address->host);
    ptop_buffer_free(&address->port);
    ptop_buffer_free(&address->path);
}
