#include "agent/analysis/findings.h"
#include "agent/base/clock.h"
#include "tests/unit/unit.h"

static const struct model_method run = { "Job", "run" }, loop = { "Job", "loop" }, get = { "Map", "get" },
                                 put = { "Map", "put" };

static struct symptoms healthy(const struct heap_trend *trend)
{
    return (struct symptoms){ .trend = trend,
                              .heap_max = 100 * MIB,
                              .old_used = 10 * MIB,
                              .old_max = 100 * MIB,
                              .window_ns = 5 * NS_PER_SECOND,
                              .collections = 12,
                              .cpu_limit = 0.5,
                              .periods = 50 };
}

/* `evidence` is NULL when nothing should be found. */
static void expect_finding(const struct symptoms *symptoms, const char *evidence)
{
    SCOPED_ARENA(arena);
    struct findings findings = findings_of(&arena, symptoms);
    assert_int_equal(findings.count, evidence != NULL);
    if (evidence)
        assert_string_equal(findings.items->evidence, evidence);
}

static void look(struct spin_watch *watch, int second, const struct model_method *top)
{
    struct model_frame frames[] = { { top }, { &loop }, { &run } };
    spin_watch_add(watch, frames, COUNT_OF(frames), second * NS_PER_SECOND, second * NS_PER_SECOND / 2);
}

TEST(spinning_names_the_innermost_method_of_every_look)
{
    struct spin_watch watch = { 0 };
    struct symptoms symptoms = healthy(&(struct heap_trend){ 0 });
    symptoms.busy = &(struct busy_thread){ "job", 7, &watch };
    symptoms.busy_count = 1;
    for (int second = 0; second < 3; second++)
        look(&watch, second, &get);
    expect_finding(&symptoms, NULL);
    look(&watch, 3, &get);
    expect_finding(&symptoms, "\"job\" was running in Map.get at all 4 looks in 3.00s, using 50% CPU");
    look(&watch, 4, &put);
    expect_finding(&symptoms, "\"job\" was running in Job.loop at all 5 looks in 4.00s, using 50% CPU");
}

TEST(a_thread_that_works_far_from_its_loop_is_not_spinning)
{
    struct spin_watch watch = { 0 };
    for (int second = 0; second < 10; second++) {
        const struct model_method *work = second % 2 ? &get : &put;
        struct model_frame frames[] = { { work }, { work }, { work }, { work }, { &loop }, { &run } };
        spin_watch_add(&watch, frames, COUNT_OF(frames), second * NS_PER_SECOND, 0);
        assert_int_equal(watch.looks, 1);
    }
}

TEST(a_full_heap_needs_both_fullness_and_cost)
{
    struct symptoms symptoms = healthy(&(struct heap_trend){ 0 });
    symptoms.pause_share = 0.8;
    expect_finding(&symptoms, NULL);
    symptoms.old_used = 97 * MIB;
    expect_finding(&symptoms, "97.0M of 100M (97%) is in use, and 12 collections took 80% of the last 5.00s");
    symptoms.pause_share = 0.01;
    expect_finding(&symptoms, NULL);
    symptoms.collector_cpu = 1.5;
    expect_finding(
        &symptoms,
        "97.0M of 100M (97%) is in use, and the collector used 1.5 CPUs for all of the last 5.00s");
}

TEST(a_rise_counts_only_collections_and_ends_at_a_fall)
{
    struct heap_trend trend = { 0 };
    struct symptoms symptoms = healthy(&trend);
    for (int i = 1; i <= 9; i++)
        heap_trend_add(&trend, 1, i * MIB * 10, 0);
    expect_finding(&symptoms, NULL);
    for (int i = 2; i <= 5; i++)
        heap_trend_add(&trend, i, i * MIB * 10, i * NS_PER_SECOND);
    expect_finding(&symptoms, "what collections leave grew 4 times in a row, from 10.0M to 50.0M of 100M, "
                              "over 4 collections in 5.00s");
    heap_trend_add(&trend, 6, 49 * MIB, 0);
    expect_finding(&symptoms, NULL);
    for (int i = 7; i < 20; i++)
        heap_trend_add(&trend, i, 49 * MIB + i * KIB, 0);
    expect_finding(&symptoms, NULL);
}

TEST(throttling_needs_a_tenth_of_the_periods)
{
    struct symptoms symptoms = healthy(&(struct heap_trend){ 0 });
    symptoms.throttled_periods = 4;
    expect_finding(&symptoms, NULL);
    symptoms.throttled_periods = 40;
    symptoms.throttled_ns = 2 * NS_PER_SECOND;
    expect_finding(&symptoms, "its limit of 0.5 CPUs held it back in 40 of the last 50 periods, for 2.00s");
}

TEST(unknown_figures_find_nothing)
{
    expect_finding(&(struct symptoms){ NULL, NULL, 0, &(struct heap_trend){ 0 }, -1, -1, -1, 0, -1, -1, -1,
                                       -1, -1, -1, -1 },
                   NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spinning_names_the_innermost_method_of_every_look),
        cmocka_unit_test(a_thread_that_works_far_from_its_loop_is_not_spinning),
        cmocka_unit_test(a_full_heap_needs_both_fullness_and_cost),
        cmocka_unit_test(a_rise_counts_only_collections_and_ends_at_a_fall),
        cmocka_unit_test(throttling_needs_a_tenth_of_the_periods),
        cmocka_unit_test(unknown_figures_find_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
