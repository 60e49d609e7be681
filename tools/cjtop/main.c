/* cjtop: a live view of a JVM's threads, memory and locks. */
#include "tools/cjtop/batch.h"
#include "tools/cjtop/view/fleet_screen.h"
#include "tools/cjtop/view/jvm_screen.h"
#include "tools/cjtop/watch/evidence.h"
#include "tools/cjtop/watch/fleet.h"
#include "tools/common/options.h"
#include "tools/common/screen.h"
#include "tools/common/select.h"
#include "tools/common/tool.h"

#include <sys/resource.h>
#include <unistd.h>

/* Long enough for the first sample to show that a thread is spinning. */
#define FIRST_BATCH_INTERVAL (500 * NS_PER_MS)
#define SHORTEST_INTERVAL (50 * NS_PER_MS)

static bool batch, as_json, force;
static long sample_count;
static int64_t interval_ns = NS_PER_SECOND;
static const char *save_folder;

static const struct command_line command_line = {
    .usage = "[-d TIME] [TARGET]\n-b [-n COUNT] [-d TIME] [--json] [TARGET]\n--save DIR [-d TIME] [--force] "
             "TARGET",
    .summary = "Shows a JVM's threads, memory, locks and hot methods live, and says what looks wrong.",
    .options =
        (const struct option_row[]){
            { "-d --delay", "TIME", "time between samples (default 1s)", .duration = &interval_ns },
            { "-b --batch", NULL, "print plain text, as when the output is no terminal", .flag = &batch },
            { "-n --count", "COUNT", "print this many samples, and end", .count = &sample_count },
            { "--json", NULL, "print one JSON object for each sample", .flag = &as_json },
            { "--save", "DIR", "keep thread dumps, findings, heap, counters, flags and limits in DIR",
              .text = &save_folder },
            { "--force", NULL, "with --save, replace earlier evidence", .flag = &force },
            TIMEOUT_OPTION,
            { 0 },
        },
    .notes =
        TARGET_HELP "\nWith no TARGET and several JVMs, cjtop lists them. On the screen, F1 lists the keys.",
    .max_operands = 1,
    .complete_operand = complete_target,
};

/* Writes are flushed sample by sample, for a reader at the other end of a pipe. */
static bool wants_sample(long written)
{
    return fflush(stdout) == 0 && (!sample_count || written < sample_count);
}

static int64_t next_deadline(int64_t last, long written)
{
    if (!written)
        return clock_now() + MIN(interval_ns, FIRST_BATCH_INTERVAL);
    return MAX(last + interval_ns, clock_now() + interval_ns / 2);
}

static bool print_jvms(struct error *err)
{
    CLEANUP(fleet_deinit) struct fleet fleet = { 0 };
    int64_t deadline = 0;
    if (!fleet_sample(&fleet, err))
        return false;
    for (long written = 0; wants_sample(written); written++) {
        clock_sleep_until(deadline = next_deadline(deadline, written));
        if (!fleet_sample(&fleet, err))
            return false;
        if (written && !as_json)
            putchar('\n');
        batch_write_jvms(stdout, fleet.rows, fleet.count, as_json);
    }
    return true;
}

static bool print_samples(struct monitor *monitor, struct error *err)
{
    int64_t deadline = 0;
    if (!monitor->reader)
        tool_note("names and stacks are fetched once, through attach: %s", monitor->memory_refusal.message);
    for (long written = 0; wants_sample(written); written++) {
        if (!monitor_observe(monitor, deadline = next_deadline(deadline, written), err))
            return false;
        if (!written && monitor->picture.dump && monitor->picture.dump->part.failure)
            tool_note("there are no stacks: %s", monitor->picture.dump->part.failure);
        if (written && !as_json)
            putchar('\n');
        batch_write(stdout, &monitor->picture, as_json);
    }
    return true;
}

static bool save(struct monitor *monitor, struct error *err)
{
    struct evidence evidence = { save_folder, interval_ns, force };
    if (!evidence_save(monitor, &evidence, err))
        return false;
    if (*evidence.gap.message)
        tool_note("%s", evidence.gap.message);
    batch_write_findings(stdout, &monitor->picture.sample->findings);
    printf("Saved the evidence on JVM %d in %s\n", monitor->jvm.process.pid, save_folder);
    return true;
}

static bool run_without_screen(struct jvm *jvm, struct error *err)
{
    struct monitor *monitor = monitor_create(jvm);
    bool done =
        monitor_sample(monitor, err) && (save_folder ? save(monitor, err) : print_samples(monitor, err));
    monitor_destroy(monitor);
    return done;
}

/* NULL stands for the list of JVMs. */
static bool run_on_screen(struct jvm *jvm, struct error *err)
{
    if (!screen_open(err))
        return error_wrap(err, "only -b works here");
    bool done = jvm ? jvm_screen_run(jvm, interval_ns, false, err) != DEPARTURE_FAILED
                    : fleet_screen_run(interval_ns, err);
    screen_close();
    return done;
}

static bool several_jvms_run(void)
{
    SCOPED_ARENA(arena);
    struct found_jvms found;
    struct error ignored; /* select_jvm meets the same failure, and reports it */
    return discover_jvms(&arena, &found, &ignored) && found.count > 1;
}

/* The usual soft limit of 1,024 is there for select(), and is too low to keep each thread's files open. */
static void allow_more_descriptors(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
}

static bool run(const char *target, struct error *err)
{
    if (!target && !save_folder && several_jvms_run())
        return batch ? print_jvms(err) : run_on_screen(NULL, err);
    CLEANUP(jvm_close) struct jvm jvm = JVM_CLOSED;
    if (!select_jvm(&jvm, target, save_folder ? TARGET_MUST_BE_NAMED : TARGET_MAY_BE_IMPLIED, err))
        return false;
    return batch || save_folder ? run_without_screen(&jvm, err) : run_on_screen(&jvm, err);
}

int main(int argc, char **argv)
{
    struct operands operands = options_parse(&command_line, argc, argv);
    batch |= as_json || sample_count;
    if (interval_ns < SHORTEST_INTERVAL)
        tool_usage_error("-d must be at least 50ms, since the kernel counts CPU time in steps of a few");
    if (save_folder && batch)
        tool_usage_error("--save does not go with -b, -n or --json");
    if (force && !save_folder)
        tool_usage_error("--force goes only with --save");
    batch |= !isatty(STDOUT_FILENO);
    allow_more_descriptors();
    struct error err;
    return run(operands.words[0], &err) ? tool_finish() : tool_fail(&err);
}
