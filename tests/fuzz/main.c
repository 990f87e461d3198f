/* libFuzzer's entry points. PTOP_FUZZ_HARNESS chooses what takes the input. */
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/fuzz/targets.h"

int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

static const struct harness {
    const char *name;
    void (*run)(struct ptop_text input);
    bool (*mutate)(struct ptop_buffer *input, struct random *random); /* may be NULL */
} harnesses[] = {
    {"text-file", fuzz_file, mutate_value}, {"binary-file", fuzz_file, mutate_word},
    {"native", fuzz_native, mutate_cell},   {"source", fuzz_input, NULL},
    {"text", fuzz_text, mutate_value},      {"collector", fuzz_collector, mutate_word},
    {"kernel", fuzz_kernel, mutate_word},   {"python", fuzz_python, mutate_word},
    {"tables", fuzz_tables, mutate_word},
};

static const struct harness *harness;

int LLVMFuzzerInitialize(const int *argc, char ***argv) {
    (void)argc, (void)argv;
    setlocale(LC_CTYPE, "C.UTF-8");
    unsetenv("DEBUGINFOD_URLS");
    setenv("OBJDUMP", "/nowhere/objdump", true); /* no target runs a program */
    const char *name = getenv("PTOP_FUZZ_HARNESS");
    for (size_t i = 0; name && i < PTOP_COUNT(harnesses); i++)
        if (strcmp(harnesses[i].name, name) == 0)
            harness = &harnesses[i];
    if (harness)
        return 0;
    fputs("PTOP_FUZZ_HARNESS names no harness; `make fuzz` sets it.\n", stderr);
    exit(2);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    harness->run((struct ptop_text){(const char *)data, size});
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    struct random random = {seed};
    if (!harness->mutate || one_in(&random, 2))
        return LLVMFuzzerMutate(data, size, room);
    struct ptop_buffer input = {0};
    REQUIRE(ptop_buffer_append(&input, (struct ptop_text){(const char *)data, size}, &fuzz_error));
    if (harness->mutate(&input, &random) && input.len <= room)
        memcpy(data, input.at, size = input.len);
    else
        size = LLVMFuzzerMutate(data, size, room);
    ptop_buffer_free(&input);
    return size;
}
