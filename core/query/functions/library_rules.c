#include "core/query/functions/library_rules.h"

#include "core/base/array.h"
#include "core/base/path.h"
#include "core/query/functions/name_words.h"

/* Each list ends in NULL. */

/* Parts of the path of a source file. */
static const char *const library_folders[] = {
    /* C and C++ */
    "/usr/include/", "/usr/local/include/", "/include/c++/", "/lib/gcc/", "/lib/clang/",
    "/lib/llvm-", "/libstdc++-v3/", "/libgcc/", "/sysdeps/", ".sdk/usr/", "/third_party/",
    "/third-party/", "/_deps/", "/.conan", "/vcpkg_installed/",
    /* Rust */
    "/rustc/", "/rustlib/", "/rust/deps/", "/cargo/registry/", "/.cargo/registry/", "/.cargo/git/",
    "/usr/src/rustc-",
    /* Go */
    "/pkg/mod/", "/vendor/",
    /* Python and JavaScript */
    "/lib/python2", "/lib/python3", "/lib64/python3", "/lib/pypy", "site-packages", "dist-packages",
    "node_modules", "/usr/share/nodejs/", NULL};

/* How the path of a source file starts. py-spy gives the standard library's without a folder. */
static const char *const library_path_starts[] = {"node:",
                                                  "<frozen ",
                                                  "library/core/",
                                                  "library/alloc/",
                                                  "library/std/",
                                                  "vendor/",
                                                  "third_party/",
                                                  "threading.py",
                                                  "runpy.py",
                                                  "subprocess.py",
                                                  "selectors.py",
                                                  "socket.py",
                                                  "queue.py",
                                                  "random.py",
                                                  "functools.py",
                                                  "contextlib.py",
                                                  "asyncio/",
                                                  "concurrent/futures/",
                                                  "multiprocessing/",
                                                  "importlib/",
                                                  "logging/",
                                                  "json/",
                                                  "re/",
                                                  "collections/",
                                                  NULL};

static const char *const runtime_binaries[] = {
    "libc.so",    "libc-2.",  "libc.musl", "libm.so",     "libm-2.",     "libpthread",  "libdl.so",
    "libdl-2.",   "librt.so", "librt-2.",  "libstdc++",   "libc++",      "libgcc_s",    "libgomp",
    "ld-linux",   "ld-musl",  "ld-2.",     "linux-vdso",  "[vdso",       "[kernel",     "vmlinux",
    "libsystem_", "libdyld",  "libobjc",   "libjemalloc", "libtcmalloc", "libmimalloc", "libstd-",
    "libpython",  "python2.", "python3.",  "libnode",     "libjvm",      "libjava.",    "libjli",
    "libptop",    "ntdll.",   "kernel32.", "KERNEL32.",   "KernelBase.", "ucrtbase.",   "msvcrt.",
    NULL};

static const char *const runtime_programs[] = {"python", "python3", "node", "nodejs",
                                               "java",   "dyld",    NULL};

static const char *const installed_folders[] = {
    "/site-packages/", "/dist-packages/", "/lib-dynload/", "/node_modules/", "/lib/jvm/", NULL};

static const char *const system_folders[] = {
    "/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/", "/usr/local/lib/", "/System/Library/", NULL};

/* C++ namespaces and Rust crates. */
static const char *const library_scopes[] = {
    "std",     "core",      "alloc",      "hashbrown", "compiler_builtins",
    "__rustc", "__gnu_cxx", "__cxxabiv1", "boost",     "absl",
    "v8",      "node",      NULL};

static const char *const go_packages[] = {
    "archive",  "bufio",   "bytes",   "cmp",      "compress", "container", "context", "crypto",
    "database", "debug",   "embed",   "encoding", "errors",   "expvar",    "flag",    "fmt",
    "go",       "hash",    "html",    "image",    "index",    "internal",  "io",      "iter",
    "log",      "maps",    "math",    "mime",     "net",      "os",        "path",    "plugin",
    "reflect",  "regexp",  "runtime", "slices",   "sort",     "strconv",   "strings", "sync",
    "syscall",  "testing", "text",    "time",     "type",     "unicode",   "unique",  "vendor",
    "weak",     NULL};

/* Where Go's library has functions in assembly whose names lack a package, such as aeshashbody. */
static const char *const go_assembly_folders[] = {"runtime/", "internal/bytealg/", "crypto/", NULL};

static const char *const jvm_packages[] = {"java",
                                           "javax",
                                           "jakarta",
                                           "jdk",
                                           "sun",
                                           "com.sun",
                                           "kotlin",
                                           "kotlinx",
                                           "scala",
                                           "android",
                                           "androidx",
                                           "org.apache",
                                           "org.springframework",
                                           "org.hibernate",
                                           "org.slf4j",
                                           "org.junit",
                                           "org.eclipse",
                                           "com.google.common",
                                           "com.google.gson",
                                           "com.google.protobuf",
                                           "com.fasterxml",
                                           "io.netty",
                                           "io.grpc",
                                           "ch.qos",
                                           NULL};

/* What a statically linked program or a JIT compiler brings, and a capture gives no file for. */
static const char *const runtime_functions[] = {"[unknown]",
                                                "_start",
                                                "start_thread",
                                                "clone",
                                                "clone3",
                                                "malloc",
                                                "calloc",
                                                "realloc",
                                                "free",
                                                "cfree",
                                                "posix_memalign",
                                                "aligned_alloc",
                                                "malloc_consolidate",
                                                "sysmalloc",
                                                "memcpy",
                                                "memmove",
                                                "memset",
                                                "memcmp",
                                                "strlen",
                                                "strcmp",
                                                "aeshashbody",
                                                "memeqbody",
                                                "cmpbody",
                                                "indexbytebody",
                                                "gcWriteBarrier",
                                                "gogo",
                                                "Interpreter",
                                                "call_stub",
                                                "itable stub",
                                                "vtable stub",
                                                NULL};

static const char *const runtime_name_starts[] = {"operator new", "operator delete",
                                                  "_int_",        "_IO_",
                                                  "_dl_",         "_Unwind_",
                                                  "_Py",          "PyEval_",
                                                  "PyObject_",    "Builtins_",
                                                  "Builtin:",     "BytecodeHandler:",
                                                  "StubRoutines", NULL};

static bool holds_any(const char *text, const char *const *parts) {
    while (*parts && !strstr(text, *parts))
        parts++;
    return *parts != NULL;
}

static bool starts_with_any(const char *text, const char *const *starts) {
    while (*starts && (**starts != *text || strncmp(text, *starts, strlen(*starts)) != 0))
        starts++;
    return *starts != NULL;
}

static bool is_any(struct ptop_text text, const char *const *words) {
    TRY(text.len);
    while (*words && (**words != *text.at || !ptop_text_is(text, *words)))
        words++;
    return *words != NULL;
}

static bool ends_in(struct ptop_text text, const char *suffix) {
    return ptop_text_strip_suffix(&text, suffix);
}

/* As in "example.com/log@v1.2.0/log.go", which a build with -trimpath leaves. */
static bool has_module_version(const char *path) {
    const char *version = strstr(path, "@v");
    return version && version[2] >= '0' && version[2] <= '9';
}

bool ptop_is_library_file(const char *path) {
    return starts_with_any(path, library_path_starts) || holds_any(path, library_folders) ||
           has_module_version(path);
}

bool ptop_is_runtime_binary(const char *name) {
    name = ptop_base_name(name);
    return starts_with_any(name, runtime_binaries) || is_any(ptop_text_of(name), runtime_programs);
}

bool ptop_is_installed_binary(const char *path) {
    return starts_with_any(path, system_folders) || holds_any(path, installed_folders);
}

/* The parts of a package's name are divided by dots or by slashes. */
static bool is_in_jvm_package(struct ptop_text name) {
    for (const char *const *package = jvm_packages; *package; package++) {
        size_t at = 0;
        while ((*package)[at] && at < name.len &&
               (*package)[at] == (name.at[at] == '/' ? '.' : name.at[at]))
            at++;
        if (!(*package)[at] && (at == name.len || name.at[at] == '.' || name.at[at] == '/'))
            return true;
    }
    return false;
}

static bool is_in_go_library(struct ptop_text name) {
    const size_t len = strcspn(name.at, "./:");
    return is_any(ptop_text_slice(name, 0, PTOP_MIN(len, name.len)), go_packages);
}

bool ptop_is_library_package(struct ptop_text package, bool is_go) {
    return is_any(package, library_scopes) || is_in_jvm_package(package) ||
           (is_go && is_in_go_library(package));
}

/* C keeps these for its implementation. Python's __init__ is not one of them. */
static bool is_reserved(struct ptop_text name) {
    return name.at[0] == '_' && name.at[1] == '_' && !strstr(name.at + 2, "__") &&
           !strchr(name.at, ' ');
}

/* Formats without files put the path into the name, as in "run (threading.py:10)". */
static bool names_library_file(const char *name) {
    const char *bracket = strstr(name, " (");
    return (bracket && starts_with_any(bracket + strlen(" ("), library_path_starts)) ||
           strstr(name, " node:") || (strchr(name, '/') && holds_any(name, library_folders));
}

bool ptop_is_library_name(struct ptop_text name, struct ptop_text file, bool is_go_program) {
    if (ends_in(file, ".go") || ends_in(file, ".s") || ptop_text_is(file, "<autogenerated>"))
        return strpbrk(name.at, ".:") ? is_in_go_library(name)
                                      : is_go_program && holds_any(file.at, go_assembly_folders);
    /* A class that the JDK generates has a file without an extension. */
    if (ends_in(file, ".java") || ends_in(file, ".kt") || ends_in(file, ".scala") ||
        is_in_jvm_package(file))
        return is_in_jvm_package(name);
    /* Elsewhere a file says more than the name: the program may specialise std::hash. */
    if (file.len)
        return false;
    return is_any(name, runtime_functions) || starts_with_any(name.at, runtime_name_starts) ||
           is_reserved(name) || ends_in(name, "@plt") || is_in_jvm_package(name) ||
           (is_go_program && is_in_go_library(name) && strchr(name.at, '.')) ||
           is_any(ptop_name_outer_scope(name), library_scopes) || names_library_file(name.at);
}
