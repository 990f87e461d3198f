/* The least that any reader of JSON must do: read the file, and visit each quote, bracket, comma
 * and colon, knowing whether it is inside a string. It checks nothing and converts nothing. */
#include <emmintrin.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { BLOCK_BYTES = 128 * 1024, VECTOR_BYTES = 16 };

struct scan {
    uint64_t offset, escaped_offset;
    uint64_t strings, brackets, separators;
    bool in_string;
};

static __m128i equal(__m128i bytes, char byte) {
    return _mm_cmpeq_epi8(bytes, _mm_set1_epi8(byte));
}

static unsigned find_marks(const char *at) {
    const __m128i bytes = _mm_loadu_si128((const void *)at);
    const __m128i folded = _mm_or_si128(bytes, _mm_set1_epi8(0x20));
    const __m128i brackets = _mm_or_si128(equal(folded, '{'), equal(folded, '}'));
    const __m128i separators = _mm_or_si128(equal(bytes, ','), equal(bytes, ':'));
    const __m128i quotes = _mm_or_si128(equal(bytes, '"'), equal(bytes, '\\'));
    return (unsigned)_mm_movemask_epi8(_mm_or_si128(_mm_or_si128(brackets, separators), quotes));
}

static void visit(struct scan *scan, char mark, uint64_t offset) {
    if (offset == scan->escaped_offset)
        return;
    if (mark == '"') {
        scan->in_string = !scan->in_string;
        scan->strings += scan->in_string;
    } else if (mark == '\\') {
        scan->escaped_offset = offset + 1;
    } else if (!scan->in_string) {
        const bool separates = mark == ',' || mark == ':';
        scan->separators += separates;
        scan->brackets += !separates;
    }
}

int main(int argc, char **argv) {
    static char block[BLOCK_BYTES + VECTOR_BYTES];
    const int file = argc == 2 ? open(argv[1], O_RDONLY) : -1;
    struct scan scan = {.escaped_offset = UINT64_MAX};
    ssize_t got = -1;
    while (file >= 0 && (got = read(file, block, BLOCK_BYTES)) > 0) {
        memset(block + got, 0, VECTOR_BYTES);
        for (size_t at = 0; at < (size_t)got; at += VECTOR_BYTES) {
            for (unsigned marks = find_marks(block + at); marks; marks &= marks - 1) {
                const size_t mark = at + (size_t)__builtin_ctz(marks);
                visit(&scan, block[mark], scan.offset + mark);
            }
        }
        scan.offset += (uint64_t)got;
    }
    if (got < 0) {
        fputs("usage: scan FILE, which must be readable\n", stderr);
        return 2;
    }
    printf("%llu strings, %llu brackets, %llu separators\n", (unsigned long long)scan.strings,
           (unsigned long long)scan.brackets, (unsigned long long)scan.separators);
    return 0;
}
