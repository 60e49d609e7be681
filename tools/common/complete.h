/* Completion for shells. `TOOL --complete WORD... PARTIAL` prints what PARTIAL may become, from the same
 * table as --help, so the scripts in completions/ know nothing about any tool.
 *
 * Each line is a word, a tab and a description, or else ":files" (file names fit too) or ":open" (the word
 * goes on, so no space follows it). */
#pragma once

#include "agent/base/macros.h"

#include <stddef.h>

struct completion {
    const char *partial;
    size_t position;           /* how many operands come before it */
    const char *first_operand; /* NULL at position 0 */
};

/* Prints `word` if it starts with the partial one, and tells whether it did. A word may come from a target,
 * and would be typed into the user's shell, so one that needs quoting is left out. */
bool complete_word(const struct completion *completion, const char *word, const char *description);

void complete_files(const struct completion *completion);

/* The pids of the JVMs that the caller may read or, once a letter is typed, their names. */
void complete_jvms(const struct completion *completion);

/* complete_jvms for the first operand only. */
void complete_target(const struct completion *completion);
