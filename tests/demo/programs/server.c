/* Stands for a service: it handles a request, waits for the next, and never ends. */
#include <unistd.h>

static volatile unsigned reply;

__attribute__((noinline)) static unsigned hash_password(unsigned hash) {
    for (unsigned round = 0; round < 1500000; round++)
        hash = hash * 31 + (hash >> 7) + round;
    return hash;
}

__attribute__((noinline)) static unsigned render_page(unsigned seed) {
    for (unsigned row = 0; row < 400000; row++)
        seed = seed * 17 + (seed >> 3) + row;
    return seed;
}

__attribute__((noinline)) static void handle_request(unsigned id) {
    reply = render_page(hash_password(id));
}

int main(void) {
    for (unsigned id = 0;; id++) {
        handle_request(id);
        usleep(5000);
    }
}
