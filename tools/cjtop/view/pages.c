/* The profile, flags, findings and help pages. */
#include "tools/cjtop/view/pages.h"

#include "agent/base/units.h"

#include <math.h>

enum { PROFILE_BAR_WIDTH = 10, PROFILE_BAR_SCREEN = 70 };

static const char *profile_bar(struct arena *arena, double share)
{
    const char *bar = "";
    for (int i = 0; COLS >= PROFILE_BAR_SCREEN && i <= PROFILE_BAR_WIDTH; i++)
        bar = arena_format(arena, "%s%s", bar,
                           i >= lround(share * PROFILE_BAR_WIDTH) ? " "
                           : screen_is_utf8()                     ? "■"
                                                                  : "#");
    return bar;
}

void profile_page(struct page *page, const struct picture *picture, pid_t tid)
{
    const struct hot_list *hot =
        picture->hot_list && picture->hot_list->tid == tid ? picture->hot_list : NULL;
    const struct thread_row *thread = roster_find(picture->roster, tid);
    if (!page_expects(page, hot))
        return;
    const char *subject =
        !tid ? "All threads"
             : arena_format(&page->arena, "\"%s\"", thread ? thread->name : "an ended thread");
    page_add_wrapped(page, STYLE_LABEL, 0, arena_format(&page->arena, "%s: %s", subject, hot->summary));
    if (hot->caveat)
        page_add_wrapped(page, STYLE_DIM, 0, hot->caveat);
    page_add(page, STYLE_HEADING, "  SELF  TOTAL %sMETHOD", profile_bar(&page->arena, 0));
    for (const struct hot_method *method = hot->methods.items;
         method < hot->methods.items + hot->methods.count; method++) {
        double self = (double)method->self / hot->samples;
        page_add(page, method->self ? STYLE_PLAIN : STYLE_DIM, "%6s %6s %s%s", PERCENT_TEXT(self),
                 PERCENT_TEXT((double)method->total / hot->samples), profile_bar(&page->arena, self),
                 method->name);
    }
}

static void add_flags(struct page *page, const char *title, const struct model_flags *flags, bool defaults)
{
    page_add_heading(page, title);
    for (const struct model_flag *flag = flags->items; flag < flags->items + flags->count; flag++)
        if (flag->is_default == defaults)
            page_add(page, defaults ? STYLE_DIM : STYLE_PLAIN, "%s = %s", flag->name, flag->value ?: "");
}

void flags_page(struct page *page, const struct picture *picture)
{
    const struct settings *settings = picture->settings;
    page_add_heading(page, "Command line");
    page_add_wrapped(page, STYLE_PLAIN, 0, picture->sample->identity.vm_arguments ?: "");
    page_add_wrapped(page, STYLE_STRONG, 0, picture->sample->identity.command);
    if (!page_expects(page, settings))
        return;
    add_flags(page, "Flags set by the user or by the JVM", &settings->flags, false);
    page_add_heading(page, "System properties");
    for (size_t i = 0; i < settings->properties.count; i++)
        page_add(page, STYLE_PLAIN, "%s = %s", settings->properties.items[i].key,
                 settings->properties.items[i].value);
    add_flags(page, "Flags at their defaults", &settings->flags, true);
}

void findings_page(struct page *page, const struct picture *picture)
{
    const struct sample *sample = picture->sample;
    for (size_t i = 0; i < sample->findings.count; i++) {
        page_add_heading(page, sample->findings.items[i].title);
        page_add_wrapped(page, STYLE_PLAIN, sample->findings.items[i].tid,
                         sample->findings.items[i].evidence);
    }
    if (!sample->findings.count)
        page_add_wrapped(page, STYLE_GOOD, 0,
                         "Nothing found. cjtop looks for deadlocks, spinning threads, a full or rising heap, "
                         "and throttling.");
    if (sample->memory_refusal) {
        page_add_heading(page, "The JVM's memory is not read");
        page_add_wrapped(page, STYLE_PLAIN, 0, sample->memory_refusal);
        page_add_wrapped(page, STYLE_PLAIN, 0,
                         "So spinning is not looked for, and deadlocks only when r fetches stacks.");
    }
}

void help_page(struct page *page)
{
    /* A row without keys is a heading. */
    static const struct {
        const char *keys, *meaning;
    } rows[] = {
        { NULL, "Keys in every view" },
        { "1-6 Tab", "choose a view" },
        { "Up Down", "move; also j, k, PgUp, PgDn, Home, End and the mouse" },
        { "F3 /", "search; n finds the next" },
        { "F4 \\", "filter" },
        { "F2 w", "save the evidence to a new folder" },
        { "F7 Space", "pause or resume" },
        { "r", "read everything anew" },
        { "H", "count objects by class" },
        { "Esc", "close, clear or go back" },
        { "F10 q", "quit" },
        { NULL, "Threads" },
        { "Enter", "show or hide the stack; PgUp and PgDn then scroll it" },
        { "o", "go to the owner of the awaited lock" },
        { "p", "profile this thread; in the profile, all threads again" },
        { "F5 g", "group by pool" },
        { "F6 < >", "sort by another column; I inverts" },
        { NULL, "Other views" },
        { "Enter", "go to the thread on this line" },
        { "Left Right", "scroll sideways" },
        { NULL, "Columns" },
        { "TID NID", "the id in top -H, and in a thread dump" },
        { "CPU%", "of one processor; USR% and SYS% split it" },
        { "CSW/s", "context switches" },
        { "S", "the kernel's state: R running, S asleep, D in I/O, T stopped" },
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (rows[i].keys)
            page_add_wrapped(page, STYLE_PLAIN, 0,
                             arena_format(&page->arena, "%-11s%s", rows[i].keys, rows[i].meaning));
        else
            page_add_heading(page, rows[i].meaning);
    }
}
