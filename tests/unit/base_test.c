#include "agent/base/arena.h"
#include "agent/base/cursor.h"
#include "agent/base/error.h"
#include "agent/base/map.h"
#include "agent/base/mutf8.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

TEST(mutf8_encodes_nul_as_two_bytes)
{
    uint8_t out[MUTF8_MAX_UNIT_BYTES];
    assert_int_equal(mutf8_encode(0, out), 2);
    assert_memory_equal(out, "\xC0\x80", 2);
}

TEST(mutf8_decodes_every_unit_that_it_encodes)
{
    for (unsigned unit = 0; unit <= UINT16_MAX; unit++) {
        uint8_t out[MUTF8_MAX_UNIT_BYTES];
        const uint8_t *at = out, *end = out + mutf8_encode(unit, out);
        assert_int_equal(mutf8_next(&at, end), unit);
        assert_ptr_equal(at, end);
    }
}

TEST(cursor_failure_is_sticky)
{
    struct cursor in = cursor_over("\x01\x02\x03", 3);
    assert_int_equal(cursor_be16(&in), 0x0102);
    assert_int_equal(cursor_be16(&in), 0);
    assert_int_equal(cursor_u8(&in), 0);
    assert_true(cursor_failed(&in));
}

TEST(error_context_comes_before_the_cause)
{
    struct error err;
    error_set(&err, "byte %d", 7);
    error_wrap(&err, "reading %s", "a");
    assert_string_equal(err.message, "reading a: byte 7");
}

TEST(arena_keeps_blocks_apart)
{
    SCOPED_ARENA(arena);
    uint8_t *blocks[200];
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        blocks[i] = memset(arena_alloc(&arena, i * 37 + 1), (int)i, i * 37 + 1);
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        assert_true(blocks[i][0] == i && blocks[i][i * 37] == i);
}

TEST(map_agrees_with_an_array_under_random_changes)
{
    SCOPED_MAP(map);
    uint64_t expected[300] = { 0 };
    unsigned seed = 1;
    for (uint64_t step = 1; step < 50000; step++) {
        uint64_t key = rand_r(&seed) % COUNT_OF(expected);
        struct map_entry *entry = map_find(&map, key);
        assert_int_equal(entry ? entry->number : 0, expected[key]);
        expected[key] = rand_r(&seed) % 2 ? step : 0;
        if (expected[key])
            map_insert(&map, key)->number = step;
        else
            map_remove(&map, key);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mutf8_encodes_nul_as_two_bytes),
        cmocka_unit_test(mutf8_decodes_every_unit_that_it_encodes),
        cmocka_unit_test(cursor_failure_is_sticky),
        cmocka_unit_test(error_context_comes_before_the_cause),
        cmocka_unit_test(arena_keeps_blocks_apart),
        cmocka_unit_test(map_agrees_with_an_array_under_random_changes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
