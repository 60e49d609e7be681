#include "agent/report/html.h"

#include "agent/base/alloc.h"

#include <string.h>

void html_write_text(FILE *out, const char *text)
{
    SCOPED_ARENA(arena);
    for (const char *at = text_harmless(&arena, text); *at; at++) {
        if (strchr("<>&\"'", *at))
            fprintf(out, "&#%d;", *at);
        else
            putc(*at, out);
    }
}

void html_write_data(FILE *out, const char *id, json_t *value)
{
    AUTO_FREE char *json = json_dumps(value, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_ENCODE_ANY);
    json_decref(value);
    fprintf(out, "<script type=\"application/json\" id=\"%s\">", id);
    /* Only "</script" and "<!--" mean anything inside a script element, and JSON has "<" only in strings. */
    for (const char *at = json ? json : "null"; *at; at++) {
        if (*at == '<')
            fputs("\\u003c", out);
        else
            putc(*at, out);
    }
    fputs("</script>\n", out);
}

void html_begin(FILE *out, const char *title, const char *style)
{
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" "
          "content=\"default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>",
          out);
    html_write_text(out, title);
    fprintf(out, "</title>\n<style>\n%s</style>\n</head>\n<body>\n", style);
}

void html_end(FILE *out, const char *script)
{
    if (script)
        fprintf(out, "<script>\n%s</script>\n", script);
    fputs("</body>\n</html>\n", out);
}
