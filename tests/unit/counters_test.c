#include "agent/readers/counters.h"
#include "tests/unit/unit.h"

#include <string.h>

struct block {
    struct perfdata_header header;
    char entries[4 * KIB];
};

static struct block empty_block(void)
{
    return (struct block){ { PERFDATA_MAGIC, PERFDATA_LITTLE_ENDIAN, PERFDATA_MAJOR, 0, 1,
                             .used = sizeof(struct perfdata_header),
                             .first_entry = sizeof(struct perfdata_header) } };
}

static void add(struct block *block, const char *name, const char *text, int64_t number)
{
    size_t size = text ? strlen(text) + 1 : sizeof number;
    struct perfdata_entry entry = { .name_offset = sizeof entry,
                                    .vector_length = text ? size : 0,
                                    .type = text ? PERFDATA_BYTES : PERFDATA_LONG,
                                    .data_offset = align_up(sizeof entry + strlen(name) + 1, 8) };
    entry.length = align_up(entry.data_offset + size, 8);
    char *at = (char *)block + block->header.used;
    stpcpy(mempcpy(at, &entry, sizeof entry), name);
    memcpy(at + entry.data_offset, text ? text : (const char *)&number, size);
    block->header.used += entry.length;
    block->header.entry_count++;
}

static struct block serial_heap(int64_t collections, bool sampled)
{
    struct block block = empty_block();
    add(&block, "sun.gc.policy.name", "Copy:MSC", 0);
    add(&block, "sun.gc.collector.0.invocations", NULL, collections);
    const char *const groups[] = { "generation.0.space.0", "generation.0.space.1", "generation.0.space.2",
                                   "generation.1.space.0", "metaspace" };
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        AUTO_FREE char *used = must_format("sun.gc.%s.used", groups[i]);
        AUTO_FREE char *capacity = must_format("sun.gc.%s.capacity", groups[i]);
        add(&block, used, NULL, 10 + i);
        add(&block, capacity, NULL, 100);
    }
    if (sampled)
        add(&block, "sun.os.hrt.ticks", NULL, 1);
    return block;
}

static struct model_heap heap_of(struct block block)
{
    struct error err;
    CLEANUP(perfdata_deinit) struct perfdata data = { 0 };
    assert_true(perfdata_parse(&data, (char *)&block, sizeof block, &err));
    struct model_heap heap;
    counters_heap(&data, &heap);
    return heap;
}

TEST(the_fuller_survivor_is_from)
{
    struct model_heap heap = heap_of(serial_heap(1, true));
    assert_int_equal(heap.collector, MODEL_COLLECTOR_SERIAL);
    assert_int_equal(heap.spaces[MODEL_SPACE_EDEN].used, 10);
    assert_int_equal(heap.spaces[MODEL_SPACE_FROM].used, 12);
    assert_int_equal(heap.spaces[MODEL_SPACE_OLD].used, 13);
    assert_int_equal(heap.spaces[MODEL_SPACE_METASPACE].used, 14);
}

TEST(stale_counters_are_unknown)
{
    assert_int_equal(heap_of(serial_heap(0, true)).spaces[MODEL_SPACE_METASPACE].used, MODEL_UNKNOWN);
    struct model_heap unsampled = heap_of(serial_heap(1, false));
    assert_int_equal(unsampled.spaces[MODEL_SPACE_EDEN].used, MODEL_UNKNOWN);
    assert_int_equal(unsampled.spaces[MODEL_SPACE_EDEN].capacity, 100);
}

TEST(an_entry_that_is_being_written_is_left_out)
{
    struct block block = empty_block();
    add(&block, "first", NULL, 7);
    block.header.entry_count++;
    struct error err;
    CLEANUP(perfdata_deinit) struct perfdata data = { 0 };
    assert_true(perfdata_parse(&data, (char *)&block, sizeof block, &err));
    assert_int_equal(data.counters.count, 1);
    assert_int_equal(perfdata_number(&data, -1, "first"), 7);
    assert_null(perfdata_text(&data, "first"));
}

TEST(every_truncation_is_refused)
{
    struct block block = serial_heap(1, true);
    struct error err;
    CLEANUP(perfdata_deinit) struct perfdata data = { 0 };
    for (int32_t length = 1; length < block.header.used; length++) {
        AUTO_FREE char *copy = memcpy(must_alloc(length, 1), &block, length);
        assert_false(perfdata_parse(&data, copy, length, &err));
    }
}

TEST(corrupt_counters_stay_within_their_bytes)
{
    struct block block = serial_heap(1, true);
    size_t length = block.header.used, refused = 0;
    CLEANUP(perfdata_deinit) struct perfdata data = { 0 };
    for (size_t i = 0; i < length * 8; i++) {
        AUTO_FREE char *copy = memcpy(must_alloc(length, 1), &block, length);
        copy[i / 8] ^= 1 << i % 8;
        struct error err;
        refused += !perfdata_parse(&data, copy, length, &err);
        VECTOR_FOREACH (counter, &data.counters) {
            assert_true(strchr(counter->name, '\0') < copy + length);
            assert_true(!counter->text || strchr(counter->text, '\0') < copy + length);
        }
    }
    assert_true(refused > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_fuller_survivor_is_from),
        cmocka_unit_test(stale_counters_are_unknown),
        cmocka_unit_test(an_entry_that_is_being_written_is_left_out),
        cmocka_unit_test(every_truncation_is_refused),
        cmocka_unit_test(corrupt_counters_stay_within_their_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
