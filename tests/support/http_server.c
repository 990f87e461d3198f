#include "tests/support/http_server.h"

#include <netinet/in.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MAX_REPLIES = 32, MAX_HEAD = 8192, TLS_HANDSHAKE = 0x16 };

struct port {
    int socket;
    unsigned number;
};

struct http_server {
    const struct port *port;
    pthread_t thread;
    bool is_stopped;
    pthread_mutex_t lock;
    struct http_reply replies[MAX_REPLIES];
    bool used[MAX_REPLIES];
    unsigned reply_count, request_count;
    struct ptop_buffer requests;
};

static void release_port(void *pointer) {
    struct port *port = pointer;
    close(port->socket);
    free(port);
}

static const struct port *reserve_port(void) {
    struct port *port;
    MUST(PTOP_NEW(port, 1, &test_error));
    port->socket = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    own(port, release_port);
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    MUST(bind(port->socket, (struct sockaddr *)&address, size) == 0);
    MUST(getsockname(port->socket, (struct sockaddr *)&address, &size) == 0);
    port->number = ntohs(address.sin_port);
    return port;
}

static void clear_variables(void) {
    static const char *const names[] = {
        "http_proxy", "HTTP_PROXY", "https_proxy", "HTTPS_PROXY",       "all_proxy",
        "ALL_PROXY",  "no_proxy",   "NO_PROXY",    "PTOP_HTTP_TIMEOUT", "PTOP_FIREFOX_STORE"};
    for (size_t i = 0; i < PTOP_COUNT(names); i++)
        unsetenv(names[i]);
    setenv("NETRC", "/dev/null", 1);
}

static void read_head(int connection, char head[MAX_HEAD]) {
    size_t len = 0;
    head[0] = '\0';
    while (head[0] != TLS_HANDSHAKE && !strstr(head, "\r\n\r\n")) {
        ssize_t got = recv(connection, head + len, MAX_HEAD - 1 - len, 0);
        if (got <= 0)
            return;
        len += (size_t)got;
        head[len] = '\0';
    }
}

static struct http_reply choose_reply(struct http_server *server, const char *head) {
    const char *target = head + strcspn(head, " ");
    target += *target == ' ';
    struct http_reply reply = {.status = 404};
    struct ptop_error ignored;
    pthread_mutex_lock(&server->lock);
    server->request_count++;
    ptop_buffer_append(&server->requests, ptop_text_of(head), &ignored);
    for (unsigned i = 0; i < server->reply_count; i++) {
        if (!ptop_text_is((struct ptop_text){target, strcspn(target, " ")},
                          server->replies[i].target))
            continue;
        reply = server->replies[i];
        if (!server->used[i]) {
            server->used[i] = true;
            break;
        }
    }
    pthread_mutex_unlock(&server->lock);
    return reply;
}

static void send_text(int connection, struct ptop_text text) {
    ssize_t sent;
    while (text.len && (sent = send(connection, text.at, text.len, MSG_NOSIGNAL)) > 0)
        text = ptop_text_slice(text, (size_t)sent, text.len);
}

static void answer(struct http_server *server, int connection) {
    char head[MAX_HEAD];
    read_head(connection, head);
    struct http_reply reply = choose_reply(server, head);
    poll(NULL, 0, reply.delay_ms);
    if (!reply.is_silent) {
        snprintf(head, sizeof head, "HTTP/1.1 %d Status\r\nContent-Length: %zu\r\n%s\r\n",
                 reply.status ? reply.status : 200, reply.body.len + reply.missing_bytes,
                 reply.headers ? reply.headers : "");
        send_text(connection, ptop_text_of(head));
        send_text(connection, reply.body);
    }
    if (!reply.stalls && !reply.is_silent)
        shutdown(connection, SHUT_WR);
    while (recv(connection, head, sizeof head, 0) > 0)
        continue;
}

static void *run_server(void *context) {
    struct http_server *server = context;
    int connection;
    while ((connection = accept4(server->port->socket, NULL, NULL, SOCK_CLOEXEC)) >= 0) {
        answer(server, connection);
        close(connection);
    }
    return NULL;
}

static void stop_server(void *pointer) {
    struct http_server *server = pointer;
    if (server->is_stopped)
        return;
    server->is_stopped = true;
    shutdown(server->port->socket, SHUT_RDWR);
    pthread_join(server->thread, NULL);
}

static void release_server(void *pointer) {
    struct http_server *server = pointer;
    stop_server(server);
    ptop_buffer_free(&server->requests);
    free(server);
}

struct http_server *http_server_start(void) {
    clear_variables();
    const struct port *port = reserve_port();
    MUST(listen(port->socket, SOMAXCONN) == 0);
    struct http_server *server;
    MUST(PTOP_NEW(server, 1, &test_error));
    server->port = port;
    pthread_mutex_init(&server->lock, NULL);
    MUST(pthread_create(&server->thread, NULL, run_server, server) == 0);
    return own(server, release_server);
}

void http_serve(struct http_server *server, struct http_reply reply) {
    MUST(server->reply_count < MAX_REPLIES);
    pthread_mutex_lock(&server->lock);
    server->replies[server->reply_count++] = reply;
    pthread_mutex_unlock(&server->lock);
    /* The teardown goes backwards, so the server stops before the reply's texts are freed. */
    own(server, stop_server);
}

void http_redirect(struct http_server *server, const char *target, const char *location) {
    http_serve(server, (struct http_reply){.target = target,
                                           .status = 302,
                                           .headers = format_text("Location: %s\r\n", location),
                                           .body = ptop_text_of("<a>moved</a>")});
}

char *http_url(const struct http_server *server, const char *target) {
    return format_text("http://127.0.0.1:%u%s", server->port->number, target);
}

char *http_requests(struct http_server *server) {
    pthread_mutex_lock(&server->lock);
    char *copy = format_text("%s", ptop_buffer_text(&server->requests).at);
    pthread_mutex_unlock(&server->lock);
    return copy;
}

unsigned http_request_count(struct http_server *server) {
    pthread_mutex_lock(&server->lock);
    unsigned count = server->request_count;
    pthread_mutex_unlock(&server->lock);
    return count;
}

char *http_refusing_url(void) {
    clear_variables();
    return format_text("http://127.0.0.1:%u/", reserve_port()->number);
}
