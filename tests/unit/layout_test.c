#include "agent/format/layout.h"
#include "tests/unit/unit.h"

#include <string.h>

/* Every row of this build, each with its place in the list as its value. */
static const struct layout_row all_rows[] = {
#define LAYOUT_ROW(name) { #name, { offsetof(struct layout, name) / sizeof(struct layout_item), 4 } },
#define LAYOUT_FIELD(name, type, member) LAYOUT_ROW(name)
#define LAYOUT_VARIABLE(name, variable) LAYOUT_ROW(name)
#define LAYOUT_CONSTANT(name, expression) LAYOUT_ROW(name)
#include "agent/format/layout.def"
};

enum { COUNT = COUNT_OF(all_rows) };

TEST(rows_are_found_in_any_order_among_unknown_ones)
{
    struct layout_row rows[COUNT + 1] = { { "from_a_later_build", { 7, 8 } } };
    for (size_t i = 0; i < COUNT; i++)
        rows[COUNT - i] = all_rows[i];
    struct layout_item found[COUNT];
    struct error error;
    assert_true(layout_from_rows((struct layout *)found, rows, COUNT + 1, &error));
    for (size_t i = 0; i < COUNT; i++)
        assert_int_equal(found[i].value, i);
}

TEST(a_missing_or_oversized_row_is_named)
{
    struct layout layout;
    struct error error;
    assert_false(layout_from_rows(&layout, all_rows + 1, COUNT - 1, &error));
    assert_non_null(strstr(error.message, all_rows[0].name));
    assert_false(layout_from_rows(&layout, all_rows, 0, &error));

    struct layout_row rows[COUNT];
    memcpy(rows, all_rows, sizeof rows);
    rows[3].item.size = 9;
    assert_false(layout_from_rows(&layout, rows, COUNT, &error));
    assert_non_null(strstr(error.message, rows[3].name));
}

TEST(foreign_headers_are_refused)
{
    struct error error;
    assert_true(layout_check_header(&(struct layout_header){ LAYOUT_MAGIC, LAYOUT_VERSION, COUNT }, &error));
    assert_false(layout_check_header(&(struct layout_header){ "garbage", LAYOUT_VERSION, COUNT }, &error));
    assert_false(
        layout_check_header(&(struct layout_header){ LAYOUT_MAGIC, LAYOUT_VERSION, UINT32_MAX }, &error));
    assert_false(
        layout_check_header(&(struct layout_header){ LAYOUT_MAGIC, LAYOUT_VERSION + 1, COUNT }, &error));
    assert_non_null(strstr(error.message, "use the tools that came with it"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_are_found_in_any_order_among_unknown_ones),
        cmocka_unit_test(a_missing_or_oversized_row_is_named),
        cmocka_unit_test(foreign_headers_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
