/* The attach protocol, for clients and for our VM's listener. A connection carries one request and one reply:
 *
 *   request, version 1    "1" NUL operation NUL argument NUL argument NUL argument NUL
 *   request, version 2    "2" NUL size NUL operation NUL argument NUL ...      (HotSpot 25; long arguments)
 *   reply                 decimal status, newline, text up to the end of the stream
 */
#pragma once

#include "agent/base/error.h"

/* Both take the pid that the JVM has in its own namespace, and lie in its /tmp. */
#define ATTACH_SOCKET_FORMAT ".java_pid%d"
#define ATTACH_TRIGGER_FORMAT ".attach_pid%d"

/* As the second argument of "threaddump", this makes our VM leave names unescaped. HotSpot ignores it. */
#define ATTACH_VERBATIM_NAMES "verbatim"

enum {
    ATTACH_ARGUMENTS = 3,
    ATTACH_MAX_OPERATION = 16,
    ATTACH_MAX_ARGUMENT = 1024,
    ATTACH_MAX_REQUEST = 2 + ATTACH_MAX_OPERATION + 1 + ATTACH_ARGUMENTS * (ATTACH_MAX_ARGUMENT + 1),
};

enum attach_status { ATTACH_OK = 0, ATTACH_FAILED = -1, ATTACH_BAD_VERSION = 101 };

struct attach_request {
    const char *operation;
    const char *arguments[ATTACH_ARGUMENTS]; /* NULL is sent as an empty string */
};

/* Uses version 2 only when an argument is too long for version 1. The caller frees the result. */
char *attach_request_encode(const struct attach_request *request, size_t *length);

enum attach_decoding {
    ATTACH_REQUEST_COMPLETE,
    ATTACH_REQUEST_INCOMPLETE,    /* read more; never returned for ATTACH_MAX_REQUEST bytes */
    ATTACH_REQUEST_WRONG_VERSION, /* reply ATTACH_BAD_VERSION */
    ATTACH_REQUEST_TOO_LONG,      /* HotSpot closes the connection */
};

/* Decodes a version 1 request from the bytes received so far. Its strings point into them. */
enum attach_decoding attach_request_decode(struct attach_request *request, const char *bytes, size_t length);

/* Sends a whole reply without raising SIGPIPE. Returns false, with errno set, if the client has left or the
 * socket's send timeout has passed. */
bool attach_reply_send(int socket, int status, const char *text, size_t length);

/* Splits a NUL-terminated reply into its status and the offset of its text. */
bool attach_reply_decode(const char *bytes, int *status, size_t *text_offset, struct error *err);

/* Like send(2), but for all of the bytes and without SIGPIPE. */
bool attach_send(int socket, const char *bytes, size_t length);
