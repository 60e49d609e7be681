#include "tools/cjtop/view/fleet_screen.h"

#include "agent/base/clock.h"
#include "tools/cjtop/view/jvm_screen.h"
#include "tools/cjtop/view/table.h"
#include "tools/cjtop/watch/fleet.h"

struct fleet_screen {
    struct fleet fleet;
    struct table table;
    struct prompt filter;
    bool is_typing;
    struct error complaint; /* why a JVM could not be opened */
};

static void fleet_screen_deinit(struct fleet_screen *screen)
{
    fleet_deinit(&screen->fleet);
    table_deinit(&screen->table);
}

static void draw(struct fleet_screen *screen)
{
    static const struct key_hint hints[] = {
        { SCREEN_ENTER, "Enter", "Open" },
        { KEY_F(4), "F4", "Filter" },
        { KEY_F(6), "F6", "Sort" },
        { KEY_F(10), "F10", "Quit" },
    };
    screen_erase();
    int at = screen_printf(0, 0, COLS, STYLE_STRONG, "%zu JVM%s", screen->fleet.count,
                           screen->fleet.count == 1 ? "" : "s") +
             2;
    if (*screen->filter.text)
        screen_printf(0, at, COLS, STYLE_WARNING, "Filter: %s", screen->filter.text);
    else
        screen_put(0, at, COLS, STYLE_DIM, "Enter opens one, and Esc comes back here");
    table_arrange(&screen->table, screen->fleet.rows, screen->fleet.count, screen->filter.text);
    table_draw(&screen->table, 1, LINES - 3);
    screen_put(LINES - 2, 0, COLS, STYLE_BAD, screen->complaint.message);
    if (screen->is_typing)
        prompt_draw(&screen->filter, "Filter");
    else
        screen_key_bar(hints, COUNT_OF(hints));
}

/* False when the user has quit. */
static bool open_chosen(struct fleet_screen *screen, int64_t interval_ns)
{
    CLEANUP(jvm_close) struct jvm jvm = JVM_CLOSED;
    struct error err;
    screen->table.chosen_id = table_current_id(&screen->table);
    if (!screen->table.chosen_id)
        return true;
    enum departure departure = jvm_open(&jvm, screen->table.chosen_id, 0, &err)
                                   ? jvm_screen_run(&jvm, interval_ns, true, &err)
                                   : DEPARTURE_FAILED;
    if (departure == DEPARTURE_FAILED)
        screen->complaint = err;
    return departure != DEPARTURE_QUIT;
}

/* False when the user has quit. */
static bool handle(struct fleet_screen *screen, struct screen_event event, int64_t interval_ns)
{
    if (event.key == SCREEN_IDLE || event.key == SCREEN_QUIT)
        return event.key == SCREEN_IDLE;
    *screen->complaint.message = '\0';
    if (screen->is_typing)
        screen->is_typing = prompt_handle(&screen->filter, event) == PROMPT_EDITING;
    else if (event.key == SCREEN_ENTER)
        return open_chosen(screen, interval_ns);
    else if (event.key == KEY_F(4) || event.key == '\\' || event.key == '/')
        screen->is_typing = true;
    else if (event.key == SCREEN_ESCAPE)
        screen->filter = (struct prompt){ 0 };
    else if (!table_handle(&screen->table, event))
        return event.key != 'q' && event.key != KEY_F(10);
    return true;
}

bool fleet_screen_run(int64_t interval_ns, struct error *err)
{
    CLEANUP(fleet_screen_deinit) struct fleet_screen screen = { .table = table_of(&jvm_columns) };
    for (int64_t due = 0;;) {
        if (clock_now() >= due) {
            due = clock_now() + (due ? interval_ns : MIN(interval_ns, FIRST_INTERVAL));
            if (!fleet_sample(&screen.fleet, err))
                return false;
        }
        draw(&screen);
        int64_t wait_ms = MIN(howmany(MAX(due - clock_now(), 0), NS_PER_MS), INT_MAX);
        if (!handle(&screen, screen_wait(-1, (int)wait_ms), interval_ns))
            return true;
    }
}
