#include "agent/report/profile.h"

#include "agent/base/units.h"
#include "agent/report/html.h"

#include <inttypes.h>

/* Below this share, approximate samples cannot move a figure by a whole point. */
#define NOTABLE_SHARE 0.01

EMBED_FILE(flame_graph_style, "agent/report/flame_graph.css");
EMBED_FILE(flame_graph_script, "agent/report/flame_graph.js");

static double share(const struct profile *profile, uint64_t samples)
{
    return profile->samples ? (double)samples / profile->samples : 0;
}

char *profile_summary(struct arena *arena, const struct profile *profile)
{
    return arena_format(arena, "%" PRIu64 " samples of %s time in %s; %s could not be walked",
                        profile->samples, profile->is_wall ? "wall" : "CPU",
                        DURATION_TEXT(profile->duration_ns), PERCENT_TEXT(share(profile, profile->unwalked)));
}

char *profile_caveat(struct arena *arena, const struct profile *profile)
{
    if (share(profile, profile->approximate) < NOTABLE_SHARE)
        return NULL;
    return arena_format(
        arena,
        "Inlined frames are approximate in %s of the samples, where the compiler kept no record "
        "of them. For exact ones, start the JVM with -XX:+UnlockDiagnosticVMOptions "
        "-XX:+DebugNonSafepoints.",
        PERCENT_TEXT(share(profile, profile->approximate)));
}

void report_hot_methods(FILE *out, const struct profile *profile, size_t limit)
{
    SCOPED_ARENA(arena);
    struct hot_methods hot = profile_hot_methods(&arena, profile, limit);
    fprintf(out, "%s\n\n%7s %7s %8s  %s\n", profile_summary(&arena, profile), "SELF", "TOTAL", "SAMPLES",
            "METHOD");
    for (const struct hot_method *method = hot.items; method < hot.items + hot.count; method++)
        fprintf(out, "%7s %7s %8" PRIu64 "  %s\n", PERCENT_TEXT(share(profile, method->self)),
                PERCENT_TEXT(share(profile, method->total)), method->self,
                text_harmless(&arena, method->name));
}

void report_collapsed_stacks(FILE *out, const struct profile *profile)
{
    SCOPED_ARENA(arena);
    char **names = ARENA_ARRAY(&arena, char *, profile->names.count);
    for (size_t i = 0; i < profile->names.count; i++) {
        names[i] = text_harmless(&arena, profile->names.items[i]);
        for (char *at = names[i]; (at = strchr(at, ';'));)
            *at = ':';
    }
    const struct profile_node *nodes = profile->nodes.items;
    SCOPED_VECTOR(uint32_t, path);
    for (uint32_t leaf = PROFILE_ROOT + 1; leaf < profile->nodes.count; leaf++) {
        if (!nodes[leaf].samples)
            continue;
        for (uint32_t at = leaf; at != PROFILE_ROOT; at = nodes[at].parent)
            VECTOR_PUSH(&path, nodes[at].name);
        while (path.count) {
            fputs(names[VECTOR_POP(&path)], out);
            putc(path.count ? ';' : ' ', out);
        }
        fprintf(out, "%" PRIu64 "\n", nodes[leaf].samples);
    }
}

void report_flame_graph(FILE *out, const struct profile *profile, const char *title)
{
    SCOPED_ARENA(arena);
    json_t *names = json_array(), *nodes = json_array();
    VECTOR_FOREACH (name, &profile->names)
        json_array_append_new(names, json_string(text_harmless(&arena, *name)));
    VECTOR_FOREACH (node, &profile->nodes)
        json_array_append_new(nodes, json_pack("[III]", (json_int_t)node->name, (json_int_t)node->parent,
                                               (json_int_t)node->samples));

    html_begin(out, title, flame_graph_style);
    fputs("<header>\n<h1>", out);
    html_write_text(out, title);
    fprintf(out,
            "</h1>\n<p>%s. %s</p>\n"
            "<input id=\"search\" type=\"search\" placeholder=\"Search methods ( / )\" aria-label=\"Search "
            "methods\">\n"
            "<button id=\"reset\">Reset zoom</button> <span id=\"matched\"></span>\n</header>\n"
            "<main id=\"graph\"></main>\n<footer id=\"detail\"></footer>\n",
            profile_summary(&arena, profile), profile_caveat(&arena, profile) ?: "");
    html_write_data(out, "profile", json_pack("{s:o, s:o}", "names", names, "nodes", nodes));
    html_end(out, flame_graph_script);
}

json_t *profile_json(const struct profile *profile)
{
    SCOPED_ARENA(arena);
    struct hot_methods hot = profile_hot_methods(&arena, profile, SIZE_MAX);
    json_t *methods = json_array();
    for (const struct hot_method *method = hot.items; method < hot.items + hot.count; method++)
        json_array_append_new(methods,
                              json_pack("{s:o, s:I, s:I}", "name", text_json(method->name), "self",
                                        (json_int_t)method->self, "total", (json_int_t)method->total));
    return json_pack("{s:s, s:I, s:I, s:I, s:I, s:o}", "mode", profile->is_wall ? "wall" : "cpu",
                     "duration_ns", (json_int_t)profile->duration_ns, "samples", (json_int_t)profile->samples,
                     "unwalked", (json_int_t)profile->unwalked, "approximate",
                     (json_int_t)profile->approximate, "methods", methods);
}
