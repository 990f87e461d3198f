#include "core/query/functions/own_code.h"

#include "tests/support/build.h"

static bool is_library(struct ptop_profile *profile, struct function_sketch sketch) {
    const ptop_function_id function = add_function(profile, sketch);
    MUST(ptop_owners_classify(profile, &test_error));
    return ptop_is_library_code(profile, function);
}

static void each_language_has_its_library_code(void **state) {
    static const struct function_sketch sketches[] = {
        {"memcpy", "libc.so.6"},
        {"operator new(unsigned long)", "app"},
        {"__memmove_avx_unaligned_erms", "app"},
        {"sin@plt", "app"},
        {"push_back", "app", "/usr/include/c++/12/bits/stl_vector.h"},
        {"void std::sort<shop::Item*>(shop::Item*, shop::Item*)", "app"},
        {"shop::Item* std::vector<shop::Item>::data() const", "app"},
        {"fold", "app", "/rustc/90b35a6/library/core/src/iter/mod.rs"},
        {"serde::de::Error::custom", "app", "/home/u/.cargo/registry/src/x/serde-1.0/de.rs"},
        {"<T as core::convert::Into<U>>::into", "app"},
        {"runtime.mallocgc", "app", "/usr/local/go/src/runtime/malloc.go"},
        {"encoding/json.(*decodeState).value", "app", "encoding/json/decode.go"},
        {"aeshashbody", "app", "/usr/local/go/src/runtime/asm_amd64.s"},
        {"memeqbody", "app", "internal/bytealg/equal_amd64.s"},
        {"example.com/log.Print", "app", "example.com/log@v1.2.0/log.go"},
        {"loads", NULL, "/usr/lib/python3.11/json/__init__.py", .flags = PTOP_FUNCTION_JS},
        {"get", NULL, "/srv/venv/lib/python3.12/site-packages/requests/api.py",
         .flags = PTOP_FUNCTION_JS},
        {"_find_and_load", NULL, "<frozen importlib._bootstrap>", .flags = PTOP_FUNCTION_JS},
        {"run (threading.py:975)"},
        {"_PyEval_EvalFrameDefault", "python3.11"},
        {"readFileSync", NULL, "node:fs", .flags = PTOP_FUNCTION_JS},
        {"handle", NULL, "file:///srv/node_modules/express/router.js", .flags = PTOP_FUNCTION_JS},
        {"uv_run", "node"},
        {"java.util.HashMap.get", .flags = PTOP_FUNCTION_JS},
        {"java/lang/Thread.run", NULL, "Thread.java"},
        {"java.lang.invoke.LambdaForm$MH.invoke", NULL, "java/lang/invoke/LambdaForm$MH",
         .flags = PTOP_FUNCTION_JS},
    };
    struct ptop_profile *profile = empty_profile();
    for (size_t i = 0; i < PTOP_COUNT(sketches); i++)
        if (!is_library(profile, sketches[i]))
            fail_msg("%s counts as own code", sketches[i].name);
}

static void own_code_may_look_like_library_code(void **state) {
    static const struct function_sketch sketches[] = {
        {"main", "app"},
        {"step", "libgame.so"},
        {"std::vector<int> shop::load(std::string const&)", "app"},
        {"std::hash<shop::Item>::operator()", "app", "/src/item.h"},
        {"malloc", "app", "/src/arena.c"},
        {"<shop::Item as core::fmt::Display>::fmt", "app"},
        {"main.main", "app", "/src/main.go"},
        {"timer.Start", "app", "/src/timer/timer.go"},
        {"runtime.update"}, /* a zone, in a program that is not Go */
        {"switch_stack", "app", "/src/runtime/switch.s"},
        {"__init__"},
        {"main", "python3.11", "/srv/app.py", .flags = PTOP_FUNCTION_JS},
        {"javalin.App.run", .flags = PTOP_FUNCTION_JS},
    };
    struct ptop_profile *profile = empty_profile();
    for (size_t i = 0; i < PTOP_COUNT(sketches); i++)
        if (is_library(profile, sketches[i]))
            fail_msg("%s counts as library code", sketches[i].name);
}

static const char diagram[] = "_start             _start                    _start\n"
                              "main               main                      __libc_init\n"
                              "std::sort          inflate[cat:Kernel]\n"
                              "util::less\n"
                              "memcmp\n";

static void weight_goes_to_the_nearest_own_caller(void **state) {
    assert_string_equal(tree_as_text(profile_from_text(diagram), "own-code"),
                        "main total=2 self=1\n"
                        "  util::less total=1 self=1\n"
                        "_start total=1 self=0\n"
                        "  __libc_init total=1 self=1\n");
}

static void a_search_still_sees_library_code(void **state) {
    assert_string_equal(tree_as_text(profile_from_text(diagram), "own-code\nsearch memcmp"),
                        "main total=1 self=0\n"
                        "  util::less total=1 self=1\n");
}

static void generated_code_is_a_stub_only_beside_java(void **state) {
    assert_string_equal(tree_as_text(profile_from_text("App.main[cat:Java]\n"
                                                       "InlineCacheBuffer[cat:JIT]\n"),
                                     "own-code"),
                        "App.main total=1 self=1\n");
    assert_string_equal(tree_as_text(profile_from_text("main\n"
                                                       "shade[cat:JIT]\n"),
                                     "own-code"),
                        "main total=1 self=0\n"
                        "  shade total=1 self=1\n");
}

static void the_last_rule_that_matches_moves_the_boundary(void **state) {
    struct ptop_profile *profile = profile_from_text(diagram);
    tree_as_text(profile, "own-code");
    MUST(ptop_owners_add_rule(profile, ptop_text_of("/::|inflate/"), PTOP_OWN_CODE, &test_error));
    MUST(ptop_owners_add_rule(profile, ptop_text_of("UTIL"), PTOP_LIBRARY_CODE, &test_error));
    assert_string_equal(tree_as_text(profile, "own-code\ntransform function-include=main"),
                        "main total=2 self=0\n"
                        "  inflate total=1 self=1\n"
                        "  std::sort total=1 self=1\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(each_language_has_its_library_code),
        TEST(own_code_may_look_like_library_code),
        TEST(weight_goes_to_the_nearest_own_caller),
        TEST(a_search_still_sees_library_code),
        TEST(generated_code_is_a_stub_only_beside_java),
        TEST(the_last_rule_that_matches_moves_the_boundary),
    };
    return cmocka_run_group_tests_name("core/query/functions/own_code", tests, NULL, NULL);
}
