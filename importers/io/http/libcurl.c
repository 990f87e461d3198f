#include "importers/io/http/libcurl.h"

#include <pthread.h>
#include <stdio.h>

#include "core/base/array.h"
#include "importers/io/shared_library.h"

static struct ptop_curl functions;
static bool is_loaded;
static char first_fault[512];

#define BIND(name) ptop_bind_function(library, "curl_" #name, &functions.name)
#define BIND_REQUIRED(name) TRY(BIND(name));
#define BIND_OPTIONAL(name) BIND(name);

static bool bind_all(void *library) {
    PTOP_CURL_FUNCTIONS(BIND_REQUIRED)
    PTOP_CURL_URL_FUNCTIONS(BIND_OPTIONAL)
    return true;
}

static void load(void) {
    /* Debian gives each TLS library's build a name of its own. */
    static const char *const names[] = {"libcurl.so.4", "libcurl-gnutls.so.4", "libcurl-nss.so.4"};
    for (size_t i = 0; i < PTOP_COUNT(names) && !is_loaded; i++) {
        void *library = dlopen(names[i], RTLD_LAZY | RTLD_LOCAL);
        is_loaded = library && bind_all(library);
        const char *fault = dlerror();
        if (fault && i == 0)
            snprintf(first_fault, sizeof first_fault, "%s", fault);
    }
}

bool ptop_curl_load(const struct ptop_curl **out, struct ptop_error *err) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    *out = &functions;
    return is_loaded ||
           PTOP_FAIL(err, PTOP_E_READ, "libcurl 7.55 or later",
                     "Install libcurl (libcurl4 on Debian), or download the capture and open the "
                     "file.",
                     "a URL needs libcurl, which cannot be loaded: %s", first_fault);
}
