/* Serves the editor's page and its requests, on 127.0.0.1 only. */
#ifndef SERVER_SERVER_H
#define SERVER_SERVER_H

#include "server/editor.h"

typedef struct server server;

/* The context's progress callback must be server_progress, with the server as its user. NULL without memory. */
server *server_create(editor *e);
/* Stops serving, and cancels running work. The editor is then the caller's alone again. */
void server_stop(server *s);
void server_destroy(server *s);
bool server_progress(void *user, const char *stage, float done);

/* Port 0 is any free one. False, with the reason in `error`, if it cannot be had. */
bool server_listen(server *s, int port, char *error, size_t capacity);
/* With the token, without which every request is refused. */
const char *server_address(const server *s);
/* Call it several times a second. */
void server_tick(server *s);

/* The page as one file, which the build makes from web/. */
extern const unsigned char server_page[];
extern const size_t server_page_size;

#endif
