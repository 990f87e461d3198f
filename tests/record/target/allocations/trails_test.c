/* A trail, laid from a made-up walk over a made-up stack. */
#include "tests/support/fixture.h"

/* It is built only into the add-on. */
#include "record/target/allocations/trails.c" /* NOLINT(bugprone-suspicious-include) */

enum { WORDS = 1 << 17, EPOCH = 7, HASH = 1234 };

static uintptr_t stack[WORDS];
static struct walker walker;
static struct trail trail;

static struct frame leaf(void) {
    return (struct frame){0x401000, (uintptr_t)stack, 0x77};
}

static struct stack_bounds bounds(void) {
    return (struct stack_bounds){(uintptr_t)stack, (uintptr_t)(stack + WORDS)};
}

/* The walk has read every `stride`th word. */
static void lay(uint32_t facts, size_t stride, uintptr_t first_word, bool needs_fp) {
    for (uint32_t i = 0; i < facts; i++) {
        stack[i * stride] = first_word + i;
        walker.facts[i] = (struct fact){&stack[i * stride], first_word + i};
    }
    walker.steps[0] = (struct step){leaf(), HASH, facts, needs_fp};
    walker.depth = 1;
    walker.epoch = EPOCH;
    walker.stack_high = bounds().high;
    trail_lay(&trail, &walker);
}

static bool holds_from(struct frame frame) {
    return trail_holds(&trail, &frame, bounds(), EPOCH);
}

static void any_word_that_was_read_breaks_it_and_no_other(void **state) {
    for (uint32_t facts = TRAIL_MOST_MARKS; facts > 0; facts--) {
        lay(facts, 2, 0x7fff00001000, false);
        assert_int_equal(trail.hash, HASH);
        for (size_t i = 0; i < 2 * (size_t)TRAIL_MOST_MARKS; i++) {
            stack[i] ^= UINT64_C(1) << i % 64;
            assert_int_equal(holds_from(leaf()),
                             i % 2 != 0 || i / 2 >= facts || PTOP_SIGNATURE_BITS >> i % 64 & 1);
            stack[i] ^= UINT64_C(1) << i % 64;
        }
    }
}

static void it_holds_only_for_its_leaf_stack_and_epoch(void **state) {
    const struct frame own = leaf();
    lay(5, 1, 1, false);
    assert_true(holds_from((struct frame){own.pc, own.sp, own.fp + 1}));
    assert_false(holds_from((struct frame){own.pc + 1, own.sp, own.fp}));
    assert_false(holds_from((struct frame){own.pc, own.sp + 8, own.fp}));
    assert_false(trail_holds(&trail, &own, bounds(), EPOCH + 1));
    assert_false(trail_holds(&trail, &own, (struct stack_bounds){own.sp, own.sp + 64}, EPOCH));
    assert_false(
        trail_holds(&trail, &own, (struct stack_bounds){own.sp + 8, bounds().high}, EPOCH));
    lay(5, 1, 1, true);
    assert_true(holds_from(own));
    assert_false(holds_from((struct frame){own.pc, own.sp, own.fp + 1}));
}

static void a_walk_that_does_not_fit_leaves_none(void **state) {
    lay(2, 1 << TRAIL_PLACE_BITS, 1, false);
    assert_int_equal(trail.leaf.pc, 0);
    lay(2, 1, UINT64_C(1) << 48, false);
    assert_int_equal(trail.leaf.pc == 0, PTOP_SIGNATURE_BITS == 0);
    lay(TRAIL_MOST_MARKS + 1, 1, 1, false);
    assert_int_equal(trail.leaf.pc, 0);
    lay(2, (1 << TRAIL_PLACE_BITS) - 1, (UINT64_C(1) << 48) - 2, false);
    assert_true(holds_from(leaf()));
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(any_word_that_was_read_breaks_it_and_no_other),
                                       TEST(it_holds_only_for_its_leaf_stack_and_epoch),
                                       TEST(a_walk_that_does_not_fit_leaves_none)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
