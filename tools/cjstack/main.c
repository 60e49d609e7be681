#include "agent/readers/text/saved_dump.h"
#include "agent/report/threads.h"
#include "tools/cjstack/hot.h"
#include "tools/cjstack/profile.h"
#include "tools/cjstack/virtual.h"
#include "tools/common/options.h"
#include "tools/common/subject.h"
#include "tools/common/tool.h"

#include <string.h>
#include <unistd.h>

enum { MOST_BLOCKERS = 20 };

static struct thread_query query;
static struct profile_request profile;
static long hot_count, dump_index;
static int64_t interval = NS_PER_SECOND / 2;
static const char *saved_file, *stage_dir;
static bool blockers, fold, with_virtual, json;

static const struct command_line command_line = {
    .usage = "[OPTION...] [TARGET]\n[OPTION...] --core FILE [NID]\n"
             "--hot N [--interval TIME] [TARGET]\n[OPTION...] --file FILE [NID]\n"
             "--profile SECONDS [--wall] [-o FILE] [TARGET]",
    .summary =
        "Prints the stacks of a JVM's threads, and its deadlocks. Given a thread id, it prints that thread.",
    .options =
        (const struct option_row[]){
            { "-l", .help = "add the java.util.concurrent locks that each thread holds",
              .flag = &query.synchronizers },
            { "-e", .help = "add what each thread has allocated", .flag = &query.extended },
            { "-m", .help = "add the frames of native code; implies -F", .flag = &query.native },
            ROUTE_OPTIONS,
            { "--hot", "N", "only the N busiest threads; of all JVMs if no TARGET is named",
              .count = &hot_count },
            { "--interval", "TIME", "how long --hot measures (default 500ms)", .duration = &interval },
            { "--blockers", .help = "only the threads that block the most others, and deadlocks",
              .flag = &blockers },
            { "--fold", .help = "print threads with the same stack as one", .flag = &fold },
            { "--virtual", .help = "add the virtual threads (Java 21 and later)", .flag = &with_virtual },
            { "--stage-dir", "DIR", "the folder, as the JVM sees it, where it lists them",
              .text = &stage_dir },
            { "--file", "FILE", "read a saved dump or a log; - is standard input", .text = &saved_file },
            { "--index", "N", "take the file's Nth dump instead of its last", .count = &dump_index },
            { "--profile", "SECONDS", "sample stacks for this long, and print the hottest methods",
              .duration = &profile.duration_ns },
            { "--wall", .help = "profile the threads that wait too", .flag = &profile.wall },
            { "-o --output", "FILE",
              "write the profile as collapsed stacks, or to NAME.html as a flame graph",
              .text = &profile.output },
            { "--force", .help = "replace that file", .flag = &profile.force },
            { "--json", .help = "write JSON", .flag = &json },
            TIMEOUT_OPTION,
            { 0 },
        },
    .notes = TARGET_HELP,
    .max_operands = 1,
    .complete_operand = complete_target,
};

struct dump {
    struct subject subject;
    struct model_threads threads;
    const char *text; /* as the JVM wrote it, or NULL */
    pid_t wanted;     /* the one thread to print, or 0 */
};

static struct thread_report_options report_options(void)
{
    return (struct thread_report_options){ query.synchronizers, query.extended };
}

static bool read_jvm(const char *target, struct arena *arena, struct dump *dump, struct error *err)
{
    struct subject *subject = &dump->subject;
    if (tool_route.core && target && !(dump->wanted = select_parse_id(target)))
        tool_usage_error("a core takes a thread's nid, not '%s'", target);
    if (!subject_select(subject, tool_route.core ? NULL : target, TARGET_MAY_BE_IMPLIED, err))
        return false;
    /* Only a walk of the heap tells HotSpot who owns a ReentrantLock. Its memory tells at once. */
    struct thread_query asked = query;
    asked.synchronizers |= blockers && !subject->by_memory;
    asked.text_suffices = !json && !fold && !blockers && !with_virtual && !subject->jvm.thread;
    if (!subject_threads(subject, asked, arena, &dump->threads, &dump->text, err))
        return false;
    if (tool_route.core)
        return true;
    dump->wanted = subject->jvm.thread;
    if (!subject->by_memory && (json || dump->wanted))
        query_kernel_threads(&subject->jvm.process, &dump->threads);
    if (with_virtual && subject->by_memory)
        tool_note("the virtual threads are left out, as only the JVM can list them");
    return !with_virtual || subject->by_memory ||
           virtual_threads_add(&subject->jvm, stage_dir, arena, &dump->threads, err);
}

static bool read_saved(const char *nid, struct arena *arena, struct dump *dump, struct error *err)
{
    if (nid && !(dump->wanted = select_parse_id(nid)))
        tool_usage_error("a saved dump takes a thread's nid, not '%s'", nid);
    AUTO_FREE char *text = tool_read_text(saved_file, GIB, err);
    if (!text)
        return false;
    size_t count;
    if (!saved_dump_parse(text, dump_index, &count, arena, &dump->threads, err))
        return error_wrap(err, "%s", saved_file);
    if (count > 1 && !dump_index)
        tool_note("showing the last of %zu dumps; --index N takes another", count);
    query.extended = true;
    query.synchronizers = strstr(text, "Locked ownable synchronizers:");
    if (blockers && !query.synchronizers && !dump->threads.gap)
        tool_note(
            "the dump was taken without -l, so it names the owner of a ReentrantLock only in a deadlock");
    return true;
}

static bool print_one_thread(const struct dump *dump, struct error *err)
{
    const struct model_threads *threads = &dump->threads;
    bool by_nid = saved_file || tool_route.core;
    for (const struct model_thread *thread = threads->items; thread < threads->items + threads->count;
         thread++) {
        if ((by_nid ? thread->nid : thread->tid) != dump->wanted)
            continue;
        if (json)
            json_write(stdout, thread_json(thread), false);
        else
            report_thread(stdout, thread, threads->identity.release, report_options());
        return true;
    }
    return error_set(err,
                     by_nid ? "the dump has no thread with nid %d"
                            : "thread %d is not in its JVM's dump: it has ended, or native code started it",
                     dump->wanted);
}

static void print_summaries(const struct model_threads *threads, struct arena *arena)
{
    struct lock_graph graph = lock_graph_build(arena, threads);
    if (fold) {
        struct stack_groups groups = fold_stacks(arena, threads);
        report_stack_groups(stdout, &groups);
    }
    if (blockers && graph.blocker_count == 0)
        puts(threads->gap ? "No thread is known to block another." : "No thread blocks another.");
    if (blockers)
        report_blockers(stdout, &graph, MOST_BLOCKERS);
    report_deadlocks(stdout, &graph);
}

static void print_json(const struct model_threads *threads, struct arena *arena)
{
    json_t *report = thread_dump_json(threads);
    if (fold || blockers)
        json_object_del(report, "threads");
    if (fold) {
        struct stack_groups groups = fold_stacks(arena, threads);
        json_object_set_new(report, "groups", stack_groups_json(&groups));
    }
    json_write(stdout, report, false);
}

/* The JVM's own text has every detail of its release, but a name in it could pass for lines of the dump. */
static bool can_pass_through(const struct dump *dump)
{
    for (size_t i = 0; i < dump->threads.count; i++)
        if (dump->threads.items[i].is_virtual || strpbrk(dump->threads.items[i].name, "\n\t"))
            return false;
    return dump->text;
}

static bool print_dump(const struct dump *dump, struct arena *arena, struct error *err)
{
    if (dump->threads.gap)
        tool_note("%s", dump->threads.gap);
    if (dump->wanted && !fold && !blockers)
        return print_one_thread(dump, err);
    if (json)
        print_json(&dump->threads, arena);
    else if (fold || blockers)
        print_summaries(&dump->threads, arena);
    else if (can_pass_through(dump))
        text_write_lines(stdout, dump->text, strlen(dump->text));
    else
        report_thread_dump(stdout, &dump->threads, report_options());
    return true;
}

/* `cjstack dump.txt` needs no --file, unless a running JVM answers to that name. */
static bool names_saved_dump(const char *word, struct arena *arena)
{
    struct error ignored;
    struct found_jvms matches;
    return word && !select_parse_id(word) &&
           (strcmp(word, "-") == 0 ||
            (access(word, F_OK) == 0 && !select_matching(arena, word, &matches, &ignored)));
}

static void check_options(void)
{
    if (profile.duration_ns && (hot_count || saved_file || blockers || fold || with_virtual ||
                                query.synchronizers || query.extended))
        tool_usage_error(
            "--profile samples a running JVM, and goes only with --wall, -o, --force and --json");
    if (!profile.duration_ns && (profile.wall || profile.output || profile.force))
        tool_usage_error("--wall, -o and --force need --profile");
    if (hot_count && (saved_file || blockers || fold))
        tool_usage_error("--hot measures running JVMs, and goes with none of --file, --blockers and --fold");
    if ((hot_count || profile.duration_ns) && tool_route.core)
        tool_usage_error("--hot and --profile measure running JVMs, and do not go with --core");
    if (saved_file && (route_is_memory() || tool_route.sysroot))
        tool_usage_error("a saved dump goes with none of -F, -m, --core and --sysroot");
    if (saved_file && with_virtual)
        tool_usage_error("--virtual needs a running JVM");
    if (dump_index && !saved_file)
        tool_usage_error("--index needs --file");
}

int main(int argc, char **argv)
{
    const char *target = options_parse(&command_line, argc, argv).words[0];
    SCOPED_ARENA(arena);
    tool_route.forced |= query.native;
    if (!saved_file && !route_is_memory() && names_saved_dump(target, &arena)) {
        saved_file = target;
        target = NULL;
    }
    check_options();

    struct error err;
    profile.json = json;
    if (profile.duration_ns)
        return profile_report(target, &profile, &err) ? tool_finish() : tool_fail(&err);
    struct dump dump = { .subject.jvm = JVM_CLOSED };
    bool done =
        hot_count
            ? hot_report(target,
                         &(struct hot_request){ hot_count, interval, query, json, with_virtual, stage_dir },
                         &err)
            : (saved_file ? read_saved : read_jvm)(target, &arena, &dump, &err) &&
                  print_dump(&dump, &arena, &err);
    subject_close(&dump.subject);
    return done ? tool_finish() : tool_fail(&err);
}
