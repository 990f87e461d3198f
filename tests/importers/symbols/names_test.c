#include <inttypes.h>
#include <stdlib.h>

#include "core/model/builder.h"
#include "importers/symbols/demangle.h"
#include "tests/support/bytes.h"
#include "tests/support/probed.h"

static const char nested[] = "static INLINED void inner(void) {\n"
                             "    probe();\n"
                             "}\n"
                             "static INLINED void middle(void) {\n"
                             "    inner();\n"
                             "}\n"
                             "APART void outer(void) {\n"
                             "    middle();\n"
                             "    probe();\n"
                             "}\n"
                             "void (*volatile pointer)(void) = inner;\n"
                             "int main(void) { outer(); pointer(); return 0; }\n";

static const char classes[] = "namespace game { struct World {\n"
                              "    template <class T> APART T step(T) { probe(); return 0; }\n"
                              "    INLINED void draw(int) const { probe(); }\n"
                              "}; }\n"
                              "namespace { INLINED void hidden() { probe(); } }\n"
                              "void (*volatile pointer)() = hidden;\n"
                              "int main() {\n"
                              "    game::World world;\n"
                              "    world.step(1L); world.draw(2); hidden(); pointer();\n"
                              "    [](int) APART { probe(); }(1);\n"
                              "}\n";

/* `afterwards` is a command that is run in the program's folder. */
static void check_nested_after(const char *compiler, const char *afterwards) {
    const struct probed program = build_probed(compiler, nested);
    output_of("cd %s && %s", program.folder, afterwards);
    assert_string_equal(probe_as_text(&program, 0, NULL),
                        "outer app.c:7@8 > middle app.c:4@5 > inner app.c:1@2");
    assert_string_equal(probe_as_text(&program, 1, NULL), "outer app.c:7@9");
    assert_string_equal(probe_as_text(&program, 2, NULL), "inner app.c:1@2");
}

static void check_nested(const char *compiler) {
    check_nested_after(compiler, "true");
}

static void inlined_calls_have_files_and_lines(void **state) {
    static const char *const flags[] = {"-gdwarf-4", "-gdwarf-5",  "-g -gz",
                                        "-g -flto",  "-g -no-pie", "-g -gsplit-dwarf"};
    for (size_t i = 0; i < PTOP_COUNT(flags); i++)
        check_nested(format_text("cc -O2 %s", flags[i]));
}

static void clang_needs_no_address_table(void **state) {
    if (shell("command -v clang").status != 0)
        skip();
    check_nested("clang -O2 -gdwarf-4");
    check_nested("clang -O2 -gdwarf-5");
}

static void split_dwarf_is_found_beside_a_moved_binary(void **state) {
    static const char *const flags[] = {"-gdwarf-4", "-gdwarf-5", "-g -gz",
                                        "-g -ffunction-sections"};
    for (size_t i = 0; i < PTOP_COUNT(flags); i++)
        check_nested(
            format_text("cc -O2 -gsplit-dwarf -fdebug-prefix-map=$PWD=/gone %s", flags[i]));
}

static void split_dwarf_of_another_build_is_not_used(void **state) {
    const struct probed program = build_probed("cc -O2 -g -gsplit-dwarf", nested);
    output_of(
        "cd %s && echo 'int wrong(void) { return 1; }' > b.c && cc -c -g -gsplit-dwarf b.c && "
        "for f in app*.dwo; do cp b.dwo $f; done",
        program.folder);
    assert_string_equal(probe_as_text(&program, 0, NULL), "outer");
}

/* Another unit goes first, so that the parts of this one are not at the start of their sections. */
static void check_package(const char *compiler, const char *packer) {
    const char *other =
        file_of("static inline int f(volatile int *p) { return *p ? p[1] * p[2] : p[3]; }\n"
                "int other(int *p, int n) { int s = 0; while (n--) s += f(p + n); return s; }\n");
    check_nested_after(format_text("for f in %s app.c; do %s -O2 -gsplit-dwarf -w -include probe.h "
                                   "-c -xc $f -o u$((n+=1)).o; done; "
                                   "cc -Wl,--build-id=sha1 u1.o u2.o -o app; :",
                                   other, compiler),
                       format_text("%s -o app.dwp u1.dwo u2.dwo && rm *.dwo", packer));
}

static void a_package_has_names_lines_and_inlined_calls(void **state) {
    if (shell("command -v dwp").status != 0)
        skip();
    check_package("cc -gdwarf-4", "dwp");
}

static void a_package_of_dwarf_5_has_them_too(void **state) {
    if (shell("command -v clang && command -v llvm-dwp").status != 0)
        skip();
    check_package("clang -gdwarf-5", "llvm-dwp");
    check_package("clang -gdwarf-4", "llvm-dwp");
}

static void mini_debug_info_adds_to_the_exported_names(void **state) {
    const struct probed program = build_probed("cc -O2 -rdynamic", nested);
    output_of(
        "cd %s && objcopy --only-keep-debug app mini && objcopy -S -K inner mini && xz mini && "
        "strip app && "
        "head -c 200 mini.xz > cut && objcopy --add-section .gnu_debugdata=cut app damaged && "
        "objcopy --add-section .gnu_debugdata=mini.xz app",
        program.folder);
    assert_string_equal(probe_as_text(&program, 1, NULL), "outer");
    assert_string_equal(probe_as_text(&program, 2, NULL), "inner");
    struct ptop_binary *damaged =
        open_binary(new_symbols(NULL), format_text("%s/damaged", program.folder), NULL);
    assert_string_equal(chain_as_text(damaged, program.returns[1] - 1), "outer");
    assert_non_null(strstr(chain_as_text(damaged, program.returns[2] - 1), "damaged+0x"));
}

static struct ptop_chain_locations intern(struct ptop_profile *profile, struct ptop_binary *binary,
                                          uint64_t address) {
    struct ptop_library library = {0};
    struct ptop_location place = {.address = address, .flags = PTOP_LOCATION_HAS_ADDRESS};
    struct ptop_chain chain;
    struct ptop_chain_locations locations;
    MUST(ptop_intern_string(profile, BYTES("app"), &library.name, &test_error) &&
         ptop_intern_library(profile, &library, &place.library, &test_error) &&
         ptop_binary_look_up(binary, ptop_binary_base(binary) + address, &chain, &test_error) &&
         ptop_intern_chain(profile, chain, &place, &locations, &test_error));
    return locations;
}

static void a_function_is_one_entry_whether_inlined_or_not(void **state) {
    const struct probed program = build_probed("cc -O2 -g", nested);
    struct ptop_binary *binary = open_binary(new_symbols(NULL), program.path, NULL);
    struct ptop_profile *profile = profile_from_text("main\n");
    const struct ptop_chain_locations inlined = intern(profile, binary, program.returns[0] - 1);
    const struct ptop_chain_locations called = intern(profile, binary, program.returns[2] - 1);
    const struct ptop_chain_locations nowhere = intern(profile, binary, 0x7654321);
    const struct ptop_location *rows = profile->locations.at, *copy = &rows[inlined.at[2].i];
    assert_int_equal(inlined.len, 3);
    assert_int_equal(copy->function.i, rows[called.at[0].i].function.i);
    assert_int_equal(copy->flags, PTOP_LOCATION_HAS_ADDRESS | PTOP_LOCATION_INLINED);
    assert_int_equal(rows[inlined.at[0].i].flags, PTOP_LOCATION_HAS_ADDRESS);
    assert_int_equal(copy->address, program.returns[0] - 1);
    assert_string_equal(ptop_function_library(profile, copy->function), "app");
    assert_string_equal(ptop_function_name(profile, rows[nowhere.at[0].i].function),
                        "app+0x7654321");
}

static void a_header_has_one_path_from_every_unit(void **state) {
    const char *folder = new_folder();
    output_of("cd %s && mkdir sub && cp %s shared.h && "
              "echo 'void far(void) { shared(); }' >sub/far.c",
              folder, file_of("static INLINED void shared(void) { probe(); }\n"));
    const struct probed program =
        build_probed(format_text("cp probe.h %s && (cd %s/sub && cc -g -c -include ../probe.h "
                                 "-include ../shared.h far.c) && cc -g %s/sub/far.o -I%s",
                                 folder, folder, folder, folder),
                     "#include <shared.h>\nvoid far(void);\nint main(void) { shared(); far(); }\n");
    struct ptop_binary *binary = open_binary(new_symbols(NULL), program.path, NULL);
    for (size_t call = 0; call < 2; call++) {
        struct ptop_chain chain;
        MUST(ptop_binary_look_up(binary, ptop_binary_base(binary) + program.returns[call] - 1,
                                 &chain, &test_error));
        assert_int_equal(chain.len, 2);
        assert_string_equal(chain.at[1].file, format_text("%s/shared.h", folder));
    }
}

static void cpp_names_are_whole(void **state) {
    const struct probed program = build_probed("c++ -x c++ -O1 -g", classes);
    assert_string_equal(probe_as_text(&program, 0, NULL),
                        "game::World::step<long>(long) app.c:2@2");
    assert_string_equal(probe_as_text(&program, 1, NULL),
                        "main app.c:7@9 > game::World::draw(int) const app.c:3@3");
    const char *called = probe_as_text(&program, 3, NULL);
    assert_holds(called, "(anonymous namespace)::hidden");
    assert_string_equal(probe_as_text(&program, 2, NULL),
                        format_text("main app.c:7@9 > %s", called));
    assert_holds(probe_as_text(&program, 4, NULL), "main::");
    assert_holds(probe_as_text(&program, 4, NULL), "::operator()");
}

static void the_public_alias_wins(void **state) {
    static const char source[] =
        "APART void __impl_fetch(void) { probe(); }\n"
        "void fetch64(void) __attribute__((weak, alias(\"__impl_fetch\")));\n"
        "void fetch(void) __attribute__((weak, alias(\"__impl_fetch\")));\n"
        "int main(void) { fetch(); }\n";
    struct probed program = build_probed("cc -g", source);
    assert_string_equal(probe_as_text(&program, 0, NULL), "fetch app.c:1@1");
    program = build_probed("cc", source);
    assert_string_equal(probe_as_text(&program, 0, NULL), "fetch");
}

static uint64_t address_of(const struct probed *program, const char *symbol) {
    return strtoull(output_of("nm %s | grep ' %s$'", program->path, symbol), NULL, 16);
}

static void a_stripped_function_is_one_name_and_not_its_neighbour(void **state) {
    const struct probed program = build_probed("cc -O0 -fPIE -pie -rdynamic",
                                               "void exported(void) { probe(); }\n"
                                               "static void local(void) { probe(); probe(); }\n"
                                               "int main(void) { exported(); local(); }\n");
    const char *name = format_text("app+0x%" PRIx64, address_of(&program, "local"));
    output_of("strip %s", program.path);
    assert_string_equal(probe_as_text(&program, 0, NULL), "exported");
    assert_string_equal(probe_as_text(&program, 1, NULL), name);
    assert_string_equal(probe_as_text(&program, 2, NULL), name);
}

static void stubs_are_named_after_their_targets(void **state) {
#ifndef __x86_64__
    skip();
#endif
    static const char *const flags[] = {"", "-fcf-protection -Wl,-z,ibtplt"};
    for (size_t i = 0; i < PTOP_COUNT(flags); i++) {
        const struct probed program =
            build_probed(format_text("cc -fPIE -pie -U_FORTIFY_SOURCE %s", flags[i]), nested);
        const char *stub = output_of("objdump -d %s | grep '<printf@plt>:'", program.path);
        assert_string_equal(chain_as_text(open_binary(new_symbols(NULL), program.path, NULL),
                                          strtoull(stub, NULL, 16) + 4),
                            "printf@plt");
    }
}

static void names_lose_mangling_versions_and_clone_suffixes(void **state) {
    static const char *const cases[][2] = {
        {"foo.constprop.0.isra.0", "foo"},
        {"foo.part.12.cold", "foo"},
        {"memcpy@@GLIBC_2.14", "memcpy"},
        {"main.part", "main.part"},
        {"main._omp_fn.0", "main._omp_fn.0"},
        {".cold", ".cold"},
        {"_ZN1a1bEi.cold", "a::b(int)"},
        {"_Znot", "_Znot"},
        {"_ZN4core3fmt5write17h0123456789abcdefE.llvm.42", "core::fmt::write"},
        {"_RNvNtCs1234_4game5world4step", "game::world::step"},
        {"_RNvC0_4step", "::step"},
    };
    for (size_t i = 0; i < PTOP_COUNT(cases); i++) {
        struct ptop_buffer *name = new_buffer();
        MUST(ptop_demangle(cases[i][0], name, &test_error));
        assert_string_equal(name->at, cases[i][1]);
    }
}

static void a_name_may_lose_its_signature(void **state) {
    static const char *const cases[][2] = {
        {"main", "main"},
        {"a::b(int (*)(char), long) const &", "a::b"},
        {"std::pair<int, long> make<int, long>(int)", "make<int, long>"},
        {"(anonymous namespace)::f()", "(anonymous namespace)::f"},
        {"a::operator()(int)", "a::operator()"},
        {"operator()", "operator()"},
        {"operator new(unsigned long)", "operator new"},
        {"a::operator->() const", "a::operator->"},
        {"binary_operator(int)", "binary_operator"},
        {"main.(*T).run", "main.(*T).run"},
    };
    for (size_t i = 0; i < PTOP_COUNT(cases); i++)
        assert_true(ptop_text_is(ptop_without_signature(ptop_text_of(cases[i][0])), cases[i][1]));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_name_may_lose_its_signature),
        TEST(inlined_calls_have_files_and_lines),
        TEST(clang_needs_no_address_table),
        TEST(split_dwarf_is_found_beside_a_moved_binary),
        TEST(split_dwarf_of_another_build_is_not_used),
        TEST(a_package_has_names_lines_and_inlined_calls),
        TEST(a_package_of_dwarf_5_has_them_too),
        TEST(mini_debug_info_adds_to_the_exported_names),
        TEST(a_function_is_one_entry_whether_inlined_or_not),
        TEST(a_header_has_one_path_from_every_unit),
        TEST(cpp_names_are_whole),
        TEST(the_public_alias_wins),
        TEST(a_stripped_function_is_one_name_and_not_its_neighbour),
        TEST(stubs_are_named_after_their_targets),
        TEST(names_lose_mangling_versions_and_clone_suffixes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
