#include <tracy/Tracy.hpp>
#include <unistd.h>

#include "edges.h"

static void make_zones(int count) {
    for (int i = 0; i < count; i++) {
        ZoneScopedN("zone");
    }
}

int main() {
    while (!TracyIsConnected)
        usleep(1000);
    time_rounds(make_zones);
    fflush(stdout);
    /* At exit the client would wait for a viewer's questions. */
    _exit(0);
}
