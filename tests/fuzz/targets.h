/* tests/fuzz/targets.h: each parser, as a function that takes any bytes and aborts on a fault.
 * What it does with them depends on the bytes alone. None uses the network or runs a program. */
#ifndef PTOP_TESTS_FUZZ_TARGETS_H
#define PTOP_TESTS_FUZZ_TARGETS_H

#include "core/model/profile.h"
#include "importers/io/stream.h"
#include "tests/support/random.h"

void fuzz_file(struct ptop_text input);      /* a profile in any format */
void fuzz_native(struct ptop_text input);    /* a .ptop file, or just its blocks */
void fuzz_input(struct ptop_text input);     /* compression and encodings */
void fuzz_text(struct ptop_text input);      /* the first line names one of the small parsers */
void fuzz_collector(struct ptop_text input); /* what a recorded program puts in its rings */
void fuzz_kernel(struct ptop_text input);    /* kallsyms, /proc/PID/stat and perf records */
void fuzz_python(struct ptop_text input);    /* the memory of an interpreter */
void fuzz_tables(struct ptop_text input);    /* of Go and split DWARF, in a binary */

/* These change the content in a way that keeps its framing, or else return false. */
bool mutate_value(struct ptop_buffer *input, struct random *random);
bool mutate_word(struct ptop_buffer *input, struct random *random);
bool mutate_cell(struct ptop_buffer *input, struct random *random);
uint64_t extreme_bits(struct random *random);

extern struct ptop_error fuzz_error;
void fuzz_fail(const char *claim, const char *file, int line) __attribute__((noreturn));
#define REQUIRE(claim) ((claim) ? (void)0 : fuzz_fail(#claim, __FILE__, __LINE__))
/* After a refusal: it must tell the user something. */
void require_explanation(void);

struct random random_of(struct ptop_text input);
/* Gives out the bytes in pieces of any size, as a pipe would. */
struct ptop_stream *trickle_of(struct ptop_text bytes, struct random *random);

#endif
