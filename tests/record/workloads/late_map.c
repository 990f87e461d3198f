/* late_map: spends its time in code that it has generated, and writes its JIT map only once it has
 * input. It ends with its input. First line: "late_map: PID". Last line: "late_map: ok". */
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __aarch64__
/* stp x29, x30, [sp, #-16]!; mov x29, sp; 1: subs w0, w0, #1; b.ne 1b; ldp x29, x30, [sp], #16; ret
 */
static const unsigned count_down[] = {0xa9bf7bfd, 0x910003fd, 0x71000400,
                                      0x54ffffe1, 0xa8c17bfd, 0xd65f03c0};
#else
/* push %rbp; mov %rsp, %rbp; 1: dec %edi; jnz 1b; pop %rbp; ret */
static const unsigned char count_down[] = {0x55, 0x48, 0x89, 0xe5, 0xff,
                                           0xcf, 0x75, 0xfc, 0x5d, 0xc3};
#endif

static void work_until_input(void *code) {
    void (*run)(int);
    memcpy(&run, &code, sizeof run);
    while (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 0) == 0)
        run(1000000);
}

int main(void) {
    void *code = mmap(NULL, sizeof count_down, PROT_READ | PROT_WRITE | PROT_EXEC,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (code == MAP_FAILED)
        return 1;
    memcpy(code, count_down, sizeof count_down);
    __builtin___clear_cache(code, (char *)code + sizeof count_down);
    printf("late_map: %d\n", (int)getpid());
    fflush(stdout);
    work_until_input(code);

    char path[64];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", (int)getpid());
    FILE *map = fopen(path, "w");
    if (!map)
        return 1;
    fprintf(map, "%p %zx int a.Late.count(int)\n", code, sizeof count_down);
    fclose(map);
    while (read(STDIN_FILENO, &(char){0}, 1) == 1)
        work_until_input(code);
    puts("late_map: ok");
}
