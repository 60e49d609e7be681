#include "agent/report/profile.h"
#include "tests/unit/unit.h"

static const struct model_method main_method = { "App", "main" }, fib = { "App", "fib", "(I)I" },
                                 long_fib = { "App", "fib", "(J)J" };

static void add(struct profile *profile, int times, const struct model_frame *frames, size_t count)
{
    while (times--)
        profile_count(profile, profile_add_frames(profile, PROFILE_ROOT, frames, count));
}

static void fill(struct profile *profile)
{
    profile_init(profile, false);
    add(profile, 1, (struct model_frame[]){ { &main_method } }, 1);
    add(profile, 2, (struct model_frame[]){ { &fib }, { &main_method } }, 2);
    add(profile, 3, (struct model_frame[]){ { &long_fib }, { &fib }, { &main_method } }, 3);
    profile_count(profile, profile_add_label(profile, PROFILE_ROOT, "a;b\nc"));
}

TEST(recursion_and_overloads_count_once)
{
    SCOPED_ARENA(arena);
    CLEANUP(profile_deinit) struct profile profile;
    fill(&profile);
    struct hot_methods hot = profile_hot_methods(&arena, &profile, 2);
    assert_int_equal(hot.count, 2);
    assert_string_equal(hot.items[0].name, "App.fib");
    assert_int_equal(hot.items[0].self, 5);
    assert_int_equal(hot.items[0].total, 5);
    assert_string_equal(hot.items[1].name, "App.main");
    assert_int_equal(hot.items[1].self, 1);
    assert_int_equal(hot.items[1].total, 6);
}

TEST(a_name_cannot_split_a_collapsed_stack)
{
    CLEANUP(profile_deinit) struct profile profile;
    fill(&profile);
    AUTO_FREE char *text = NULL;
    FILE *out = open_memstream(&text, &(size_t){ 0 });
    report_collapsed_stacks(out, &profile);
    fclose(out);
    assert_string_equal(text, "App.main 1\nApp.main;App.fib 2\nApp.main;App.fib;App.fib 3\n[a:b\\nc] 1\n");
}

TEST(the_summary_owns_up_to_what_is_uncertain)
{
    SCOPED_ARENA(arena);
    CLEANUP(profile_deinit) struct profile profile;
    fill(&profile);
    assert_null(profile_caveat(&arena, &profile));
    profile.unwalked = profile.approximate = 1;
    assert_non_null(strstr(profile_summary(&arena, &profile), "14.3% could not be walked"));
    assert_non_null(strstr(profile_caveat(&arena, &profile), "-XX:+DebugNonSafepoints"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(recursion_and_overloads_count_once),
        cmocka_unit_test(a_name_cannot_split_a_collapsed_stack),
        cmocka_unit_test(the_summary_owns_up_to_what_is_uncertain),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
