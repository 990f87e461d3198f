/* The scanner's tests again, on the code that other processors and compilers get. These
 * definitions take the place of the library's. */
#define PTOP_PORTABLE

// NOLINTBEGIN(bugprone-suspicious-include)
#include "importers/json/habits.c"
#include "importers/json/number.c"
#include "importers/json/scanner.c"
#include "importers/json/skip.c"
#include "importers/json/string.c"

#include "tests/importers/json/scanner_test.c"
// NOLINTEND(bugprone-suspicious-include)
