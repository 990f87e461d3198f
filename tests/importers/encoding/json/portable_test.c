/* The scanner's tests again, on the code that other processors and compilers get. These
 * definitions take the place of the library's. */
#define PTOP_PORTABLE

// NOLINTBEGIN(bugprone-suspicious-include)
#include "importers/encoding/json/member_cache.c"
#include "importers/encoding/json/number.c"
#include "importers/encoding/json/scanner.c"
#include "importers/encoding/json/skip.c"
#include "importers/encoding/json/string.c"

#include "tests/importers/encoding/json/scanner_test.c"
// NOLINTEND(bugprone-suspicious-include)
