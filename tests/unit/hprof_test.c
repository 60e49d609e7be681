/* Dumps that no JVM at hand writes: narrow ids, several in a file, huge, cut and corrupt ones. */
#include "agent/analysis/heap_values.h"
#include "agent/base/file.h"
#include "agent/format/hprof_output.h"
#include "agent/readers/hprof/hprof_reader.h"
#include "agent/report/holdings.h"
#include "tests/unit/unit.h"

#include <sys/mman.h>

enum {
    NODE_CLASS = 0x1000,
    ARRAY_CLASS = 0x1100,
    FIRST_NODE = 0x2000,
    NODE_STEP = 24,
    ARRAY = 0x8000,
    BYTES = 0x9000,
    MISSING = 0x7770
};
enum { NAME_NODE = 1, NAME_ARRAY, NAME_NEXT, NAME_VALUE };

static void put_id(struct hprof_output *out, uint64_t id)
{
    hprof_put(out, id, out->id_size);
}

static void put_names(struct hprof_output *out)
{
    static const char *const names[] = { "shop/Node", "[Lshop/Node;", "next", "value" };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        hprof_begin_record(out, HPROF_UTF8, out->id_size + strlen(names[i]));
        put_id(out, i + 1);
        hprof_put_bytes(out, names[i], strlen(names[i]));
    }
    for (unsigned name = NAME_NODE; name <= NAME_ARRAY; name++) {
        hprof_begin_record(out, HPROF_LOAD_CLASS, 8 + 2 * out->id_size);
        hprof_put(out, name, 4);
        put_id(out, name == NAME_NODE ? NODE_CLASS : ARRAY_CLASS);
        hprof_put(out, 0, 4);
        put_id(out, name);
    }
}

static void begin_object(struct hprof_output *out, uint8_t tag, uint64_t id, uint32_t rest)
{
    hprof_begin_item(out, 5 + out->id_size + rest);
    hprof_put(out, tag, 1);
    put_id(out, id);
    hprof_put(out, 0, 4);
}

static void put_root(struct hprof_output *out, uint64_t id)
{
    hprof_begin_item(out, 1 + out->id_size);
    hprof_put(out, HPROF_ROOT_UNKNOWN, 1);
    put_id(out, id);
}

/* A rooted array holds a chain of `length` nodes, whose last refers to nothing in the dump. One byte array is
 * garbage, and one root dangles. The array's class is named but not described. */
static void put_heap(struct hprof_output *out, unsigned length)
{
    unsigned id = out->id_size;
    begin_object(out, HPROF_CLASS, NODE_CLASS, 8 * id + 12);
    hprof_put_bytes(out, NULL, 6 * id + 8);
    hprof_put(out, 2, 2);
    put_id(out, NAME_NEXT);
    hprof_put(out, MODEL_TYPE_OBJECT, 1);
    put_id(out, NAME_VALUE);
    hprof_put(out, MODEL_TYPE_INT, 1);
    put_root(out, ARRAY);
    put_root(out, MISSING);
    for (unsigned i = 0; i < length; i++) {
        begin_object(out, HPROF_INSTANCE, FIRST_NODE + i * NODE_STEP, 2 * id + 8);
        put_id(out, NODE_CLASS);
        hprof_put(out, id + 4, 4);
        put_id(out, i + 1 < length ? FIRST_NODE + (i + 1) * NODE_STEP : MISSING);
        hprof_put(out, 100 + i, 4);
    }
    begin_object(out, HPROF_OBJECT_ARRAY, ARRAY, 4 + 2 * id);
    hprof_put(out, 1, 4);
    put_id(out, ARRAY_CLASS);
    put_id(out, FIRST_NODE);
    begin_object(out, HPROF_PRIMITIVE_ARRAY, BYTES, 8);
    hprof_put(out, 3, 4);
    hprof_put(out, MODEL_TYPE_BYTE, 1);
    hprof_put_bytes(out, "abc", 3);
    hprof_begin_record(out, HPROF_END, 0);
}

/* The first dump has 3 nodes, and each further one has one more. */
static int make_file(unsigned id_size, unsigned dumps, int gzip_level)
{
    int fd = memfd_create("dump", 0);
    struct hprof_output out;
    struct error err;
    assert_true(hprof_output_open(&out, fd, gzip_level, id_size, 0, &err));
    put_names(&out);
    for (unsigned i = 0; i < dumps; i++)
        put_heap(&out, 3 + i);
    assert_true(hprof_output_close(&out, &err));
    lseek(fd, 0, SEEK_SET);
    return fd;
}

struct heap {
    struct scratch scratch;
    struct hprof_reader *reader;
    struct heap_index index;
    struct error err;
};

static void heap_close(struct heap *heap)
{
    heap_index_deinit(&heap->index);
    scratch_deinit(&heap->scratch);
    if (heap->reader)
        hprof_close(heap->reader);
}

static bool heap_open(struct heap *heap, int fd, unsigned dump)
{
    *heap = (struct heap){ { P_tmpdir, UINT64_MAX } };
    heap->reader = hprof_open(fd, &(struct hprof_options){ dump }, &heap->scratch, &heap->err);
    return heap->reader &&
           heap_index_init(&heap->index, hprof_snapshot(heap->reader), &heap->scratch, NULL, &heap->err);
}

TEST(both_id_sizes_give_the_graph_plain_or_gzipped)
{
    for (unsigned variant = 0; variant < 4; variant++) {
        unsigned id_size = variant % 2 ? 8 : 4;
        AUTO_CLOSE int fd = make_file(id_size, 1, variant / 2);
        CLEANUP(heap_close) struct heap heap;
        assert_true(heap_open(&heap, fd, 0));
        const struct heap_index *index = &heap.index;
        heap_node array = heap_find(index, ARRAY), first = heap_find(index, FIRST_NODE);
        assert_false(index->snapshot->partial);
        assert_string_equal(heap_class(index, array)->name, "shop.Node[]");
        assert_int_equal(heap_retained(index, array), id_size == 4 ? 16 + 3 * 16 : 24 + 3 * 24);
        assert_int_equal(heap_number(index, heap_follow(index, first, "next"), "value"), 101);
        assert_false(heap_is_reachable(index, heap_find(index, BYTES)));
        assert_int_equal(index->dangling_references, 1);
        assert_int_equal(index->dangling_roots, 1);
    }
}

TEST(of_several_dumps_the_last_is_read_unless_another_is_chosen)
{
    AUTO_CLOSE int fd = make_file(8, 3, 0);
    static const unsigned nodes[] = { 5, 3, 4, 5 };
    for (unsigned dump = 0; dump < COUNT_OF(nodes); dump++) {
        CLEANUP(heap_close) struct heap heap;
        assert_true(heap_open(&heap, fd, dump));
        assert_int_equal(hprof_dump_count(heap.reader), 3);
        assert_int_equal(snapshot_find_class(heap.index.snapshot, "shop.Node")->instances, nodes[dump]);
    }
    CLEANUP(heap_close) struct heap heap;
    assert_false(heap_open(&heap, fd, 4));
    assert_string_equal(heap.err.message, "it has no dump 4, only 3");
}

TEST(a_file_cut_anywhere_is_refused_or_marked_and_never_grows)
{
    AUTO_CLOSE int fd = make_file(8, 1, 0);
    uint64_t objects = 6, opened = 0;
    for (off_t size = lseek(fd, 0, SEEK_END) - 1; size >= 0; size--) {
        assert_int_equal(ftruncate(fd, size), 0);
        lseek(fd, 0, SEEK_SET);
        CLEANUP(heap_close) struct heap heap;
        if (!heap_open(&heap, fd, 0)) {
            assert_int_equal(objects, 0);
            continue;
        }
        assert_true(heap.index.snapshot->partial);
        assert_in_range(objects - heap.index.snapshot->object_count, 0, 1);
        objects = heap.index.snapshot->object_count;
        opened++;
    }
    assert_true(opened > 200);
}

static uint8_t *map_file(int fd, size_t *size)
{
    *size = lseek(fd, 0, SEEK_END);
    return mmap(NULL, *size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
}

TEST(an_absurd_length_is_refused)
{
    AUTO_CLOSE int fd = make_file(8, 1, 0);
    size_t size;
    uint8_t *bytes = map_file(fd, &size);
    memset((uint8_t *)memmem(bytes, size, "abc", 3) - 5, 0x7F, 4);
    munmap(bytes, size);
    CLEANUP(heap_close) struct heap heap;
    assert_false(heap_open(&heap, fd, 0));
    assert_non_null(strstr(heap.err.message, "impossible length"));
}

TEST(corrupt_bytes_give_an_error_or_a_whole_report)
{
    FILE *sink = fopen("/dev/null", "we");
    unsigned reported = 0, refused = 0;
    for (long seed = 0; seed < 1500; seed++) {
        srand48(seed);
        AUTO_CLOSE int fd = make_file(seed % 2 ? 8 : 4, 1, 0);
        size_t size;
        uint8_t *bytes = map_file(fd, &size);
        for (long changes = 1 + seed % 3; changes > 0; changes--)
            bytes[lrand48() % size] = lrand48() % 2 ? lrand48() : lrand48() % 36;
        munmap(bytes, size);
        CLEANUP(heap_close) struct heap heap;
        if (!heap_open(&heap, fd, 0)) {
            refused++;
            continue;
        }
        struct holdings report = { &(struct sheet){ sink, SHEET_HTML }, &heap.index };
        assert_true(holdings_page(&report, &(struct heap_origin){ "corrupt" }, &heap.err));
        assert_true(hprof_redact(heap.reader, &(struct map){ 0 }, fileno(sink), 0, &heap.err));
        reported++;
    }
    assert_true(reported > 100 && refused > 100);
    fclose(sink);
}

/* The arrays' contents are holes, so the file takes no room. */
TEST(offsets_past_4_gb_and_sizes_past_32_gb_are_exact)
{
    enum { ARRAYS = 12, LONGS = 400000000, ITEM_HEADER = 18 };
    const uint64_t array_bytes = 16 + 8 * (uint64_t)LONGS, base = (uint64_t)1 << 40;
    AUTO_CLOSE int fd = make_file(8, 0, 0);
    off_t end = lseek(fd, 0, SEEK_END);
    for (unsigned i = 0; i < ARRAYS; i++) {
        uint8_t header[64], *at = hprof_store(header, (uint64_t)HPROF_SEGMENT << 32, 5);
        uint64_t id = base + i * array_bytes;
        at = hprof_store(at, 9 + ITEM_HEADER + 8 * (uint64_t)LONGS, 4);
        at = hprof_store(hprof_store(at, HPROF_ROOT_UNKNOWN, 1), id, 8);
        at = hprof_store(hprof_store(at, HPROF_PRIMITIVE_ARRAY, 1), id, 8);
        at = hprof_store(hprof_store(at, LONGS, 8), MODEL_TYPE_LONG, 1);
        assert_int_equal(pwrite(fd, header, at - header, end), at - header);
        end += at - header + 8 * (off_t)LONGS;
    }
    assert_int_equal(
        pwrite(fd, (uint8_t[HPROF_RECORD_HEADER_SIZE]){ HPROF_END }, HPROF_RECORD_HEADER_SIZE, end),
        HPROF_RECORD_HEADER_SIZE);
    CLEANUP(heap_close) struct heap heap;
    assert_true(heap_open(&heap, fd, 0));
    assert_int_equal(heap_retained(&heap.index, 0), ARRAYS * array_bytes);
    for (unsigned i = 0; i < ARRAYS; i++) {
        heap_node node = heap_find(&heap.index, base + i * array_bytes);
        assert_int_equal(heap_retained(&heap.index, node), array_bytes);
        assert_int_equal(heap_object(&heap.index, node).length, LONGS);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_id_sizes_give_the_graph_plain_or_gzipped),
        cmocka_unit_test(of_several_dumps_the_last_is_read_unless_another_is_chosen),
        cmocka_unit_test(a_file_cut_anywhere_is_refused_or_marked_and_never_grows),
        cmocka_unit_test(an_absurd_length_is_refused),
        cmocka_unit_test(corrupt_bytes_give_an_error_or_a_whole_report),
        cmocka_unit_test(offsets_past_4_gb_and_sizes_past_32_gb_are_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
