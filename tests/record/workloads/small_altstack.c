/* small_altstack: a SIGSEGV handler works on a guarded alternate stack with room for one signal
 * frame. A second signal that nests there overflows it. Last line: "small_altstack: ok". */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/record/workloads/workload.h"

static char *page;
static size_t page_bytes;

NOINLINE static void on_fault(int signal) {
    volatile char pad[2048];
    pad[signal] = 1;
    (void)pad[signal];
    burn_us(2000);
    mprotect(page, page_bytes, PROT_READ | PROT_WRITE);
}

int main(void) {
    page_bytes = (size_t)getpagesize();
    size_t size = getauxval(AT_MINSIGSTKSZ) + 3072;
    char *area =
        mmap(NULL, size + page_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(area, page_bytes, PROT_NONE);
    sigaltstack(&(stack_t){.ss_sp = area + page_bytes, .ss_size = size}, NULL);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = on_fault, .sa_flags = SA_ONSTACK}, NULL);
    page = mmap(NULL, page_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(page, page_bytes, PROT_NONE);
    burn_us(1000); /* binds the handler's calls while there is room */
    for (int i = 0; i < 150; i++) {
        mprotect(page, page_bytes, PROT_NONE);
        *(volatile char *)page = 1;
    }
    puts("small_altstack: ok");
    return 0;
}
