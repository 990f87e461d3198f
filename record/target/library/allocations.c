/* The linker sends the library's own calls of the allocator here, so the count misses none. */
#include <stdatomic.h>
#include <stddef.h>

#include "record/include/ptop.h"
#include "record/target/own_calls.h"

void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);
void *__real_malloc(size_t size);
void *__wrap_calloc(size_t count, size_t size);
void *__wrap_realloc(void *memory, size_t size);
void *__wrap_malloc(size_t size);

static _Atomic uint64_t allocations;

static void *counted(void *memory) {
    own_calls_end();
    atomic_fetch_add_explicit(&allocations, 1, memory_order_relaxed);
    return memory;
}

void *__wrap_calloc(size_t count, size_t size) {
    own_calls_begin();
    return counted(__real_calloc(count, size));
}

void *__wrap_realloc(void *memory, size_t size) {
    own_calls_begin();
    return counted(__real_realloc(memory, size));
}

void *__wrap_malloc(size_t size) {
    own_calls_begin();
    return counted(__real_malloc(size));
}

uint64_t ptop_allocation_count(void) {
    return atomic_load_explicit(&allocations, memory_order_relaxed);
}
