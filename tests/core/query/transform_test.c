/* The diagrams with which the Firefox Profiler defines its transforms, and the other spellings. */
#include "tests/support/fixture.h"

static void assert_becomes(const char *before, const char *options, const char *after) {
    assert_string_equal(tree_as_text(profile_from_text(before), options), after);
}

static const char branching[] = "A  A  A\n"
                                "B  B  B\n"
                                "C  C  H\n"
                                "D  F  F\n"
                                "E  G\n";

static const char shared_leaves[] = "A  A  A\n"
                                    "B  B  B\n"
                                    "X  C  C\n"
                                    "Y  X  D\n"
                                    "Z  Y  E\n"
                                    "   Z\n";

static void focus_subtree(void **state) {
    assert_becomes(branching, "transform focus-subtree=A;B;C",
                   "C total=2 self=0\n"
                   "  D total=1 self=0\n"
                   "    E total=1 self=1\n"
                   "  F total=1 self=0\n"
                   "    G total=1 self=1\n");
}

static void invert(void **state) {
    assert_becomes(shared_leaves, "invert",
                   "Z total=2 self=2\n"
                   "  Y total=2 self=0\n"
                   "    X total=2 self=0\n"
                   "      B total=1 self=0\n"
                   "        A total=1 self=0\n"
                   "      C total=1 self=0\n"
                   "        B total=1 self=0\n"
                   "          A total=1 self=0\n"
                   "E total=1 self=1\n"
                   "  D total=1 self=0\n"
                   "    C total=1 self=0\n"
                   "      B total=1 self=0\n"
                   "        A total=1 self=0\n");
}

static void focus_subtree_inverted(void **state) {
    assert_becomes(shared_leaves, "transform focus-subtree-inverted=Z;Y;X\ninvert",
                   "X total=2 self=2\n"
                   "  B total=1 self=0\n"
                   "    A total=1 self=0\n"
                   "  C total=1 self=0\n"
                   "    B total=1 self=0\n"
                   "      A total=1 self=0\n");
    assert_becomes(shared_leaves, "transform focus-subtree-inverted=Z;Y;X",
                   "A total=2 self=0\n"
                   "  B total=2 self=0\n"
                   "    C total=1 self=0\n"
                   "      X total=1 self=1\n"
                   "    X total=1 self=1\n");
}

static void focus_function(void **state) {
    assert_becomes("A  A  A\n"
                   "X  B  B\n"
                   "Y  X  X\n"
                   "C  Y  Y\n"
                   "   X  X\n"
                   "   Y  Y\n"
                   "   D  D\n",
                   "transform focus-function=X",
                   "X total=3 self=0\n"
                   "  Y total=3 self=0\n"
                   "    X total=2 self=0\n"
                   "      Y total=2 self=0\n"
                   "        D total=2 self=2\n"
                   "    C total=1 self=1\n");
}

static void focus_self(void **state) {
    assert_becomes("A.js   A.js  A.js   A.js\n"
                   "X.js   B.js  B.js   B.js\n"
                   "Y.cpp  X.js  X.js   C.cpp\n"
                   "Z.cpp        W.cpp\n"
                   "             Q.cpp\n",
                   "transform focus-self@js=X.js",
                   "X.js total=3 self=1\n"
                   "  W.cpp total=1 self=0\n"
                   "    Q.cpp total=1 self=1\n"
                   "  Y.cpp total=1 self=0\n"
                   "    Z.cpp total=1 self=1\n");
}

static void focus_self_makes_each_recursive_call_a_root(void **state) {
    assert_becomes("X  X  X\n"
                   "   A  A\n"
                   "   X\n",
                   "transform focus-self=X", "X total=2 self=2\n");
}

static void merge_call_node(void **state) {
    assert_becomes(branching, "transform merge-call-node=A;B;C",
                   "A total=3 self=0\n"
                   "  B total=3 self=0\n"
                   "    D total=1 self=0\n"
                   "      E total=1 self=1\n"
                   "    F total=1 self=0\n"
                   "      G total=1 self=1\n"
                   "    H total=1 self=0\n"
                   "      F total=1 self=1\n");
}

static void merge_call_node_at_a_leaf(void **state) {
    assert_becomes(branching, "transform merge-call-node=A;B;C;D;E",
                   "A total=3 self=0\n"
                   "  B total=3 self=0\n"
                   "    C total=2 self=0\n"
                   "      D total=1 self=1\n"
                   "      F total=1 self=0\n"
                   "        G total=1 self=1\n"
                   "    H total=1 self=0\n"
                   "      F total=1 self=1\n");
}

static void merge_function(void **state) {
    assert_becomes("A  A  A\n"
                   "B  B  B\n"
                   "C  C  H\n"
                   "D  F  C\n"
                   "E  G\n",
                   "transform merge-function=C",
                   "A total=3 self=0\n"
                   "  B total=3 self=0\n"
                   "    D total=1 self=0\n"
                   "      E total=1 self=1\n"
                   "    F total=1 self=0\n"
                   "      G total=1 self=1\n"
                   "    H total=1 self=1\n");
}

static void drop_function(void **state) {
    assert_becomes("A  A  A  A\n"
                   "B  B  B  C\n"
                   "C  C  D\n"
                   "D\n",
                   "transform drop-function=C",
                   "A total=1 self=0\n"
                   "  B total=1 self=0\n"
                   "    D total=1 self=1\n");
}

static void collapse_resource(void **state) {
    assert_becomes("A               A\n"
                   "B[lib:firefox]  E[lib:firefox]\n"
                   "C[lib:firefox]  F\n"
                   "D\n",
                   "transform collapse-resource=firefox",
                   "A total=2 self=0\n"
                   "  firefox total=2 self=0\n"
                   "    D total=1 self=1\n"
                   "    F total=1 self=1\n");
}

static void a_hidden_library_is_renamed_but_not_collapsed(void **state) {
    assert_becomes("B[lib:xul]\nC[lib:xul]\n", "transform collapse-resource@js=xul",
                   "xul total=1 self=0\n"
                   "  xul total=1 self=1\n");
}

static void collapse_direct_recursion(void **state) {
    assert_becomes("A\nB\nB\nB\nB\nC\n", "transform collapse-direct-recursion=B",
                   "A total=1 self=0\n"
                   "  B total=1 self=0\n"
                   "    C total=1 self=1\n");
}

static void collapse_recursion(void **state) {
    assert_becomes("A\nB\nC\nB\nB\nD\n", "transform collapse-recursion=B",
                   "A total=1 self=0\n"
                   "  B total=1 self=0\n"
                   "    D total=1 self=1\n");
}

static void collapse_function_subtree(void **state) {
    assert_becomes("A  A  A  A\n"
                   "B  B  B  B\n"
                   "C  C  H  H\n"
                   "D  F  C  C\n"
                   "E  G  I  J\n",
                   "transform collapse-function-subtree=C",
                   "A total=4 self=0\n"
                   "  B total=4 self=0\n"
                   "    C total=2 self=2\n"
                   "    H total=2 self=0\n"
                   "      C total=2 self=2\n");
}

static void focus_category(void **state) {
    assert_becomes("A[cat:JS]      A[cat:JS]      A[cat:JS]\n"
                   "B[cat:JS]      E[cat:JS]      E[cat:JS]\n"
                   "C[cat:Native]  B[cat:JS]      B[cat:JS]\n"
                   "               D[cat:Native]  D[cat:Native]\n"
                   "               F[cat:JS]      A[cat:JS]\n",
                   "transform focus-category=JS",
                   "A total=3 self=0\n"
                   "  E total=2 self=0\n"
                   "    B total=2 self=0\n"
                   "      A total=1 self=1\n"
                   "      F total=1 self=1\n"
                   "  B total=1 self=1\n");
}

static void an_inherited_category_outlives_the_caller(void **state) {
    assert_becomes("A\nB[cat:Layout]\nC\n",
                   "transform merge-function=B\ntransform focus-category=Layout",
                   "C total=1 self=1\n");
}

static void the_sample_filters_keep_whole_stacks(void **state) {
    const char *only_h = "A total=1 self=0\n"
                         "  B total=1 self=0\n"
                         "    H total=1 self=0\n"
                         "      F total=1 self=1\n";
    assert_becomes(branching, "transform function-include=H;absent", only_h);
    assert_becomes(branching, "transform stack-prefix=A;B;H", only_h);
    assert_becomes(branching, "transform stack-suffix=F", only_h);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(focus_subtree),
        TEST(invert),
        TEST(focus_subtree_inverted),
        TEST(focus_function),
        TEST(focus_self),
        TEST(focus_self_makes_each_recursive_call_a_root),
        TEST(merge_call_node),
        TEST(merge_call_node_at_a_leaf),
        TEST(merge_function),
        TEST(drop_function),
        TEST(collapse_resource),
        TEST(a_hidden_library_is_renamed_but_not_collapsed),
        TEST(collapse_direct_recursion),
        TEST(collapse_recursion),
        TEST(collapse_function_subtree),
        TEST(focus_category),
        TEST(an_inherited_category_outlives_the_caller),
        TEST(the_sample_filters_keep_whole_stacks),
    };
    return cmocka_run_group_tests_name("core/query/transform", tests, NULL, NULL);
}
