#include "agent/format/attach_wire.h"

#include "agent/base/alloc.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

char *attach_request_encode(const struct attach_request *request, size_t *length)
{
    const char *fields[1 + ATTACH_ARGUMENTS] = { request->operation };
    size_t size = strlen(request->operation) + 1;
    bool is_long = false;
    for (size_t i = 0; i < ATTACH_ARGUMENTS; i++) {
        fields[i + 1] = request->arguments[i] ? request->arguments[i] : "";
        size += strlen(fields[i + 1]) + 1;
        is_long |= strlen(fields[i + 1]) > ATTACH_MAX_ARGUMENT;
    }
    char *bytes = must_alloc(size + sizeof "2 18446744073709551615", 1);
    char *at = stpcpy(bytes, is_long ? "2" : "1") + 1;
    if (is_long)
        at += sprintf(at, "%zu", size) + 1;
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        at = stpcpy(at, fields[i]) + 1;
    *length = at - bytes;
    return bytes;
}

enum attach_decoding attach_request_decode(struct attach_request *request, const char *bytes, size_t length)
{
    if (length >= 2 && memcmp(bytes, "1", 2) != 0)
        return ATTACH_REQUEST_WRONG_VERSION;
    size_t offset = 2;
    for (size_t i = 0; i <= ATTACH_ARGUMENTS; i++) {
        if (offset >= length)
            return ATTACH_REQUEST_INCOMPLETE;
        size_t field_length = strnlen(bytes + offset, length - offset);
        if (field_length > (i == 0 ? ATTACH_MAX_OPERATION : ATTACH_MAX_ARGUMENT))
            return ATTACH_REQUEST_TOO_LONG;
        *(i == 0 ? &request->operation : &request->arguments[i - 1]) = bytes + offset;
        offset += field_length + 1;
    }
    return offset <= length ? ATTACH_REQUEST_COMPLETE : ATTACH_REQUEST_INCOMPLETE;
}

bool attach_send(int socket, const char *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t count = TEMP_FAILURE_RETRY(send(socket, bytes + done, length - done, MSG_NOSIGNAL));
        if (count < 0)
            return false;
        done += count;
    }
    return true;
}

bool attach_reply_send(int socket, int status, const char *text, size_t length)
{
    char line[16];
    return attach_send(socket, line, snprintf(line, sizeof line, "%d\n", status)) &&
           attach_send(socket, text, length);
}

bool attach_reply_decode(const char *bytes, int *status, size_t *text_offset, struct error *err)
{
    if (!*bytes)
        return error_set(err, "it closed the connection without a reply");
    char *end;
    long value = strtol(bytes, &end, 10);
    if (end == bytes || *end != '\n' || value != (int)value)
        return error_set(err, "its reply does not start with a status");
    *status = (int)value;
    *text_offset = end + 1 - bytes;
    return true;
}
