/* rare_stutter: frames of work in usual_work, and now and then more in rare_work.
 * Usage: rare_stutter FRAMES EVERY USUAL_US RARE_US   with 0 frames it runs until it is killed.
 * First line: "rare_stutter: started". */
#include <ptop.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static long microseconds(void) {
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return used.tv_sec * 1000000 + used.tv_nsec / 1000;
}

static inline __attribute__((always_inline)) void burn(long length) {
    for (const long end = microseconds() + length; microseconds() < end;)
        for (volatile int i = 0; i < 20000; i++)
            continue;
}

__attribute__((noinline)) static void usual_work(long length) {
    PTOP_ZONE("usual");
    burn(length);
}

__attribute__((noinline)) static void rare_work(long length) {
    PTOP_ZONE("rare");
    burn(length);
}

int main(int argc, char **argv) {
    const long frames = strtol(argv[1], NULL, 10), every = strtol(argv[2], NULL, 10);
    const long usual = strtol(argv[3], NULL, 10), rare = strtol(argv[4], NULL, 10);
    (void)argc;
    puts("rare_stutter: started");
    fflush(stdout);
    PTOP_ZONE("loop");
    for (long frame = 1; frames == 0 || frame <= frames; frame++) {
        ptop_frame_mark();
        usual_work(usual);
        if (frame % every == 0)
            rare_work(rare);
    }
    ptop_frame_mark();
    return 0;
}
