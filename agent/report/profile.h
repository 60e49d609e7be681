/* A profile as a table, as collapsed stacks, as a flame graph and as JSON. */
#pragma once

#include "agent/analysis/profile.h"
#include "agent/report/text.h"

/* "512 samples of CPU time in 5.00s; 0.4% could not be walked" */
char *profile_summary(struct arena *arena, const struct profile *profile);
/* What the reader should know about inlined frames, or NULL. */
char *profile_caveat(struct arena *arena, const struct profile *profile);

void report_hot_methods(FILE *out, const struct profile *profile, size_t limit);
/* One line for each stack: "outer;inner count". */
void report_collapsed_stacks(FILE *out, const struct profile *profile);
/* A page that needs no other file. */
void report_flame_graph(FILE *out, const struct profile *profile, const char *title);
json_t *profile_json(const struct profile *profile);
