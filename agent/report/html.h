/* Self-contained HTML pages. Whatever a target named reaches the page as text or as JSON, never as markup. */
#pragma once

#include "agent/report/text.h"

/* Defines `const char name[]` as the file's contents and a NUL. The path starts at the project's root. The
 * build recompiles agent/report when a .css, .html or .js file there changes. */
#define EMBED_FILE(name, path)                                                         \
    __asm__(".pushsection .rodata." #name ", \"a\"\n" #name ": .incbin \"" path "\"\n" \
            ".byte 0\n.popsection");                                                   \
    extern const char name[] __attribute__((visibility("hidden")))

/* Writes what text_write would, fit to stand between tags or in a quoted attribute. */
void html_write_text(FILE *out, const char *text);

/* Writes a script element of that id, whose textContent is the value as JSON. Releases the value. */
void html_write_data(FILE *out, const char *id, json_t *value);

/* Writes everything up to and including <body>. The page may load nothing from elsewhere. */
void html_begin(FILE *out, const char *title, const char *style);
/* `script` may be NULL. */
void html_end(FILE *out, const char *script);
