/* HTTP. Any page in the user's browser can reach a loopback port, so each request must show the token, and must
   come from this server's own address: the Host check stops DNS rebinding.

   Commands are POST requests and not WebSocket frames, since civetweb reads a whole frame before its size can be
   refused. No document root is set, so civetweb itself serves no file and runs no CGI. */
#include "server/server.h"

#include <civetweb.h>
#include <errno.h>
#include <netinet/in.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

#include "server/folder.h"

enum { TOKEN_BYTES = 16, TOKEN_DIGITS = 2 * TOKEN_BYTES, MAX_UPLOAD_BYTES = 1 << 30 };

enum http_status {
    HTTP_OK = 200,
    HTTP_BAD_REQUEST = 400,
    HTTP_FORBIDDEN = 403,
    HTTP_NOT_FOUND = 404,
    HTTP_LENGTH_REQUIRED = 411,
    HTTP_TOO_LARGE = 413,
    HTTP_SERVER_ERROR = 500,
};

struct server {
    editor *editor;
    struct mg_context *http;
    pthread_mutex_t editor_lock;
    pthread_mutex_t work_lock; /* guards the next four, which other requests read while a command runs */
    bool working, stopping;
    char stage[128];
    float done;
    int port;
    char token[TOKEN_DIGITS + 1];
    char address[128];
};

static int respond(struct mg_connection *connection, int status, const char *type, const void *body, size_t size) {
    mg_printf(connection,
              "HTTP/1.1 %d %s\r\nContent-Type: %s\r\nContent-Length: %zu\r\nConnection: close\r\n"
              "Cache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\nReferrer-Policy: same-origin\r\n"
              "Cross-Origin-Resource-Policy: same-origin\r\nContent-Security-Policy: frame-ancestors 'none'\r\n\r\n",
              status, mg_get_response_code_text(connection, status), type, size);
    mg_write(connection, body, size);
    return status;
}

static int respond_text(struct mg_connection *connection, int status, const char *text) {
    return respond(connection, status, "text/plain; charset=utf-8", text, strlen(text));
}

static bool query_value(const struct mg_request_info *request, const char *key, char *value, size_t capacity) {
    const char *query = request->query_string;
    int length = query ? mg_get_var(query, strlen(query), key, value, capacity) : -1;
    return length >= 0 && (size_t)length == strlen(value);
}

/* Takes the same time wherever the first wrong digit is. */
static bool has_token(const server *s, const struct mg_request_info *request) {
    char given[TOKEN_DIGITS + 2] = {0};
    int difference = !query_value(request, "token", given, sizeof given);
    for (size_t i = 0; i <= TOKEN_DIGITS; i++)
        difference |= given[i] ^ s->token[i];
    return difference == 0;
}

static bool is_own_address(const char *text, const char *scheme, int port) {
    enum { DEFAULT_PORT = 80 };
    static const char *const hosts[] = {"127.0.0.1", "localhost"};
    for (size_t i = 0; i < COUNT_OF(hosts); i++) {
        char own[64];
        int bare = snprintf(own, sizeof own, "%s%s", scheme, hosts[i]);
        if (port == DEFAULT_PORT && strcmp(text, own) == 0)
            return true;
        snprintf(own + bare, sizeof own - (size_t)bare, ":%d", port);
        if (strcmp(text, own) == 0)
            return true;
    }
    return false;
}

static bool comes_from_own_page(const struct mg_request_info *request) {
    bool has_host = false;
    for (int i = 0; i < request->num_headers; i++) {
        const struct mg_header *header = &request->http_headers[i];
        bool host = mg_strcasecmp(header->name, "Host") == 0, origin = mg_strcasecmp(header->name, "Origin") == 0;
        if ((host || origin) && !is_own_address(header->value, host ? "" : "http://", request->server_port))
            return false;
        has_host = has_host || host;
    }
    return has_host;
}

bool server_progress(void *user, const char *stage, float done) {
    server *s = user;
    pthread_mutex_lock(&s->work_lock);
    snprintf(s->stage, sizeof s->stage, "%s", stage);
    s->done = done;
    bool wanted = !s->stopping;
    pthread_mutex_unlock(&s->work_lock);
    return wanted;
}

static void set_working(server *s, bool working) {
    pthread_mutex_lock(&s->work_lock);
    s->working = working;
    s->stage[0] = 0;
    s->done = 0;
    pthread_mutex_unlock(&s->work_lock);
}

static int serve_page(server *s, struct mg_connection *connection) {
    (void)s;
    return respond(connection, HTTP_OK, "text/html; charset=utf-8", server_page, server_page_size);
}

static int serve_command(server *s, struct mg_connection *connection) {
    size_t size = (size_t)mg_get_request_info(connection)->content_length, reply_size = 0;
    char *request = malloc(size + 1);
    bool arrived = request && mg_read(connection, request, size) == (int)size;
    uint8_t *reply = NULL;
    if (arrived) {
        pthread_mutex_lock(&s->editor_lock);
        set_working(s, true);
        reply = editor_answer(s->editor, request, size, &reply_size);
        set_working(s, false);
        pthread_mutex_unlock(&s->editor_lock);
    }
    int status = reply ? respond(connection, HTTP_OK, "application/octet-stream", reply, reply_size)
                 : arrived
                     ? respond_text(connection, HTTP_SERVER_ERROR, "There is not enough memory. Close other programs.")
                     : respond_text(connection, HTTP_BAD_REQUEST, "The message was cut short.");
    free(request);
    free(reply);
    return status;
}

/* The share that is done, a space, and the stage. */
static int serve_progress(server *s, struct mg_connection *connection) {
    char text[sizeof s->stage + 32];
    pthread_mutex_lock(&s->work_lock);
    snprintf(text, sizeof text, "%.3f %s", s->done, s->stage);
    pthread_mutex_unlock(&s->work_lock);
    return respond_text(connection, HTTP_OK, text);
}

static int serve_cancel(server *s, struct mg_connection *connection) {
    pthread_mutex_lock(&s->work_lock);
    if (s->working)
        sinew_context_cancel(s->editor->context);
    pthread_mutex_unlock(&s->work_lock);
    return respond_text(connection, HTTP_OK, "");
}

/* Reads the whole body even after a failure, as a browser hears no answer while it is still sending. Gives errno. */
static int copy_body(struct mg_connection *connection, int file, int failure) {
    char block[16384];
    long long left = mg_get_request_info(connection)->content_length;
    for (int count; left > 0 && (count = mg_read(connection, block, sizeof block)) > 0; left -= count) {
        errno = ENOSPC; /* what a short write means */
        if (!failure && write(file, block, (size_t)count) != count)
            failure = errno;
    }
    return failure ? failure : left > 0 ? ECONNABORTED : 0;
}

static int serve_upload(server *s, struct mg_connection *connection) {
    char name[NAME_MAX + 1], text[PATH_MAX + 256];
    if (!query_value(mg_get_request_info(connection), "name", name, sizeof name))
        name[0] = 0;
    pthread_mutex_lock(&s->editor_lock);
    int file = folder_stage(s->editor, name), failure = file < 0 ? errno : 0;
    pthread_mutex_unlock(&s->editor_lock);
    failure = copy_body(connection, file, failure);
    if (file >= 0 && close(file) != 0 && !failure)
        failure = errno;
    if (!failure)
        return respond_text(connection, HTTP_OK, "");
    pthread_mutex_lock(&s->editor_lock);
    folder_clear_staging(s->editor);
    snprintf(text, sizeof text, "The file cannot be kept in %s: %s. Start the editor in a folder with room to write.",
             s->editor->folder, strerror(failure));
    pthread_mutex_unlock(&s->editor_lock);
    if (failure == EINVAL)
        return respond_text(
            connection, HTTP_BAD_REQUEST,
            "That is not a kind of file that Sinew reads. Use glTF, VRM, FBX, DAE, OBJ, PLY, STL or BVH.");
    return respond_text(connection, HTTP_SERVER_ERROR, text);
}

static const struct route {
    const char *method, *path;
    long long most_bytes; /* of the body; 0 if it is not read */
    int (*serve)(server *s, struct mg_connection *connection);
} routes[] = {
    {"GET", "/", 0, serve_page},
    {"GET", "/progress", 0, serve_progress},
    {"POST", "/cancel", 0, serve_cancel},
    {"POST", "/command", MESSAGE_MAX_BYTES, serve_command},
    {"POST", "/upload", MAX_UPLOAD_BYTES, serve_upload},
};

/* Answers every request itself: a status other than 0 tells civetweb so. */
static int serve(struct mg_connection *connection) {
    const struct mg_request_info *request = mg_get_request_info(connection);
    server *s = request->user_data;
    if (!has_token(s, request) || !comes_from_own_page(request))
        return respond_text(connection, HTTP_FORBIDDEN, "Refused. Open the whole address that `sinew edit` printed.");
    for (const struct route *route = routes; route < routes + COUNT_OF(routes); route++) {
        if (strcmp(request->request_method, route->method) != 0 || strcmp(request->local_uri, route->path) != 0)
            continue;
        if (route->most_bytes && request->content_length < 0)
            return respond_text(connection, HTTP_LENGTH_REQUIRED, "The message must state its length.");
        if (route->most_bytes && request->content_length > route->most_bytes)
            return respond_text(connection, HTTP_TOO_LARGE, "That is too large to send to the editor.");
        return route->serve(s, connection);
    }
    return respond_text(connection, HTTP_NOT_FOUND, "There is nothing at this address.");
}

server *server_create(editor *e) {
    server *s = calloc(1, sizeof *s);
    if (s) {
        s->editor = e;
        pthread_mutex_init(&s->editor_lock, NULL);
        pthread_mutex_init(&s->work_lock, NULL);
        mg_init_library(0);
    }
    return s;
}

bool server_listen(server *s, int port, char *error, size_t capacity) {
    uint8_t secret[TOKEN_BYTES];
    if (getentropy(secret, sizeof secret) != 0) {
        snprintf(error, capacity, "the system gave no random numbers for the address: %s", strerror(errno));
        return false;
    }
    for (size_t i = 0; i < sizeof secret; i++)
        snprintf(s->token + 2 * i, 3, "%02x", secret[i]);

    char listening[32];
    snprintf(listening, sizeof listening, "127.0.0.1:%d", port);
    const char *options[] = {"listening_ports",    listening, "num_threads", "16", "tcp_nodelay", "1",
                             "request_timeout_ms", "10000",   NULL};
    s->http = mg_start(&(struct mg_callbacks){.begin_request = serve}, s, options);
    struct mg_server_port opened;
    if (!s->http || mg_get_server_ports(s->http, 1, &opened) != 1) {
        snprintf(error, capacity, "cannot listen on port %d, which may be in use. Leave out --port to take a free one.",
                 port);
        return false;
    }
    s->port = opened.port;
    snprintf(s->address, sizeof s->address, "http://127.0.0.1:%d/?token=%s", opened.port, s->token);
    return true;
}

const char *server_address(const server *s) { return s->address; }

void server_tick(server *s) {
    if (pthread_mutex_trylock(&s->editor_lock) != 0)
        return; /* the command that is running saves for itself */
    editor_autosave(s->editor);
    pthread_mutex_unlock(&s->editor_lock);
}

static void set_stopping(server *s, bool stopping) {
    pthread_mutex_lock(&s->work_lock);
    s->stopping = stopping;
    pthread_mutex_unlock(&s->work_lock);
}

/* civetweb's listener looks up only every two seconds, or when somebody connects. So this does, until it has gone. */
static void *wake_listener(void *data) {
    struct sockaddr_in own = {.sin_family = AF_INET, .sin_port = htons((uint16_t)((const server *)data)->port)};
    own.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    bool listening = true;
    for (int tries = 0; listening && tries < 100; tries++) {
        nanosleep(&(struct timespec){.tv_nsec = 10L * 1000 * 1000}, NULL);
        int caller = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
        listening = connect(caller, (const struct sockaddr *)&own, sizeof own) == 0;
        close(caller);
    }
    return NULL;
}

void server_stop(server *s) {
    set_stopping(s, true);
    pthread_t waker;
    bool waking = s->http && pthread_create(&waker, NULL, wake_listener, s) == 0;
    mg_stop(s->http);
    if (waking)
        pthread_join(waker, NULL);
    s->http = NULL;
    set_stopping(s, false);
}

void server_destroy(server *s) {
    if (!s)
        return;
    server_stop(s);
    mg_exit_library();
    pthread_mutex_destroy(&s->editor_lock);
    pthread_mutex_destroy(&s->work_lock);
    free(s);
}
