#!/bin/sh
# The runner of the suites counts passes, failures and skips of each kind of suite.
set -eux

PTOP_BUILD=$(mktemp -d)
export PTOP_BUILD
trap 'rm -rf "$PTOP_BUILD"' EXIT

cat >"$PTOP_BUILD/cmocka.c" <<'END'
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <cmocka.h>
static void passes(void **state) {}
static void fails(void **state) { fail(); }
static void skips(void **state) { skip(); }
int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(passes), cmocka_unit_test(fails), cmocka_unit_test(skips)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
END
# shellcheck disable=SC2046 # one word a flag
${CC:-cc} "$PTOP_BUILD/cmocka.c" $(${PKG_CONFIG:-pkg-config} --cflags --libs cmocka) \
    -o "$PTOP_BUILD/cmocka"
cat >"$PTOP_BUILD/unit.py" <<'END'
import unittest
class Case(unittest.TestCase):
    def test_passes(self): pass
    def test_skips(self): self.skipTest("one reason")
    def test_skips_too(self): self.skipTest("one reason")
unittest.main()
END
echo 'exit 3' >"$PTOP_BUILD/silent.sh"

# Arguments: the exit status and the last line that are expected, and the suites.
check() {
    expected="$2 $1"
    shift 2
    sh .make/suites.sh run "$@" >/dev/null
    status=0
    said=$(sh .make/suites.sh total "$@") || status=$?
    test "$(echo "$said" | tail -n 1) $status" = "$expected"
}

check 0 '1 passed, 0 failed, 2 skipped' "$PTOP_BUILD/unit.py"
check 1 '2 passed, 2 failed, 3 skipped' "$PTOP_BUILD/unit.py" "$PTOP_BUILD/cmocka" "$PTOP_BUILD/silent.sh"
