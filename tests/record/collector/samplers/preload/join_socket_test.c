#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "record/collector/samplers/preload/join_socket.h"
#include "record/collector/system.h"

static struct ptop_join_socket join_socket;

static int set_up(void **state) {
    (void)state;
    return !ptop_join_socket_open(STDOUT_FILENO, &join_socket, &(struct ptop_error){0});
}

static int tear_down(void **state) {
    (void)state;
    ptop_join_socket_close(&join_socket);
    return 0;
}

static uint32_t answer(void) {
    struct ptop_admitted admitted;
    ptop_join_socket_answer(&join_socket, STDOUT_FILENO, &admitted);
    return admitted.len;
}

static int call(void) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const size_t len = strcspn(join_socket.address, ":");
    memcpy(address.sun_path + 1, join_socket.address, len);
    const int caller = socket(AF_UNIX, SOCK_STREAM, 0);
    const socklen_t size = offsetof(struct sockaddr_un, sun_path) + 1 + len;
    assert_int_equal(connect(caller, (struct sockaddr *)&address, size), 0);
    return caller;
}

static struct ptop_hello right_hello(void) {
    struct ptop_hello hello = {.version = PTOP_PROTOCOL_VERSION};
    memcpy(hello.token, strchr(join_socket.address, ':') + 1, sizeof hello.token);
    return hello;
}

static void a_wrong_token_or_version_gets_nothing(void **state) {
    (void)state;
    struct ptop_hello hellos[] = {right_hello(), right_hello()};
    hellos[0].token[PTOP_TOKEN_BYTES - 1] ^= 1;
    hellos[1].version++;
    for (size_t i = 0; i < 2; i++) {
        const int caller = call();
        assert_int_equal(write(caller, &hellos[i], sizeof hellos[i]), sizeof hellos[i]);
        assert_int_equal(answer(), 0);
        assert_int_equal(read(caller, &(char){0}, 1), 0);
        close(caller);
    }
}

static void silent_callers_keep_nobody_out(void **state) {
    (void)state;
    int silent[PTOP_JOIN_CALLERS + 10];
    for (size_t i = 0; i < sizeof silent / sizeof *silent; i++) {
        silent[i] = call();
        assert_int_equal(answer(), 0);
    }
    const struct ptop_hello hello = right_hello();
    const int caller = call();
    assert_int_equal(write(caller, &hello, 5), 5);
    assert_int_equal(answer(), 0);
    assert_int_equal(write(caller, (const char *)&hello + 5, sizeof hello - 5), sizeof hello - 5);
    assert_int_equal(answer(), 1);
    struct ptop_welcome welcome;
    assert_int_equal(read(caller, &welcome, sizeof welcome), sizeof welcome);
    assert_int_equal(welcome.pid, getpid());
    close(caller);
    for (size_t i = 0; i < sizeof silent / sizeof *silent; i++)
        close(silent[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_wrong_token_or_version_gets_nothing, set_up, tear_down),
        cmocka_unit_test_setup_teardown(silent_callers_keep_nobody_out, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
