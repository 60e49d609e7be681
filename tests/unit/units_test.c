#include "agent/base/units.h"
#include "tests/unit/unit.h"

#include <string.h>

TEST(sizes_fit_five_characters)
{
    assert_string_equal(BYTES_TEXT(-1), "-");
    assert_string_equal(BYTES_TEXT(1023), "1023B");
    assert_string_equal(BYTES_TEXT(1536), "1.50K");
    assert_string_equal(BYTES_TEXT(MIB - 1), "1.00M");
    for (uint64_t bytes = 1; bytes < UINT64_MAX / 2; bytes += bytes / 1000 + 1)
        assert_in_range(strlen(BYTES_TEXT(bytes)), 2, 5);
}

TEST(durations_change_unit_at_the_boundary)
{
    assert_string_equal(DURATION_TEXT(999e3), "999us");
    assert_string_equal(DURATION_TEXT(999.9e3), "1.00ms");
    assert_string_equal(DURATION_TEXT(59.9e9), "59.9s");
    assert_string_equal(DURATION_TEXT(65e9), "1m05s");
    assert_string_equal(DURATION_TEXT(3600e9), "1h00m");
    assert_string_equal(DURATION_TEXT(90000e9), "1d01h");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_fit_five_characters),
        cmocka_unit_test(durations_change_unit_at_the_boundary),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
