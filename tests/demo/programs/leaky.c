/* Frees each session, but not the session's name. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct session {
    char *name;
    char buffer[1024];
};

__attribute__((noinline)) struct session *open_session(const char *name) {
    struct session *session = calloc(1, sizeof *session);
    session->name = strdup(name);
    return session;
}

__attribute__((noinline)) void close_session(struct session *session) {
    free(session);
}

int main(void) {
    for (int id = 0; id < 10000; id++) {
        char name[32];
        snprintf(name, sizeof name, "visitor-%07d", id);
        close_session(open_session(name));
    }
    return 0;
}
