/* Runs the collector by itself on random graphs, and compares the heap with a copy of the graph kept in C.
 * The heap is small and is filled until it is exhausted, so promotion fails and compaction spills. */
#include "tests/unit/unit.h"

#include "agent/base/vector.h"
#include "vm/gc/barrier.h"
#include "vm/gc/heap.h"
#include "vm/gc/statistics.h"
#include "vm/model/frame.h"
#include "vm/model/jdk.h"
#include "vm/platform/flags.h"

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    ROOTS = 64,
    WEAK_ROOTS = 512,
    STEPS_PER_EXPLICIT_COLLECTION = 20000,
    FIRST_SLOT = 16,
    WIDE_SLOTS = 40
};

enum kind { PAIR = 1, WIDE, REF_ARRAY, BYTE_ARRAY, KIND_END };

static const struct ref_run pair_run = { FIRST_SLOT, 2 }, wide_run = { FIRST_SLOT, WIDE_SLOTS };

#define CLASS(kind, ...) [kind] = { .index = kind, .loader = &boot_loader, __VA_ARGS__ }
static struct class classes[KIND_END] = {
    CLASS(PAIR, .instance_size = 24, .ref_run_count = 1, .ref_runs = &pair_run),
    CLASS(WIDE, .instance_size = FIRST_SLOT + 4 * WIDE_SLOTS, .ref_run_count = 1, .ref_runs = &wide_run),
    CLASS(REF_ARRAY, .shape = SHAPE_REF_ARRAY, .element_shift = 2, .component = &classes[PAIR]),
    CLASS(BYTE_ARRAY, .shape = SHAPE_PRIMITIVE_ARRAY, .component = &classes[PAIR]),
};

/* An object's id is its hash, so a mark that is lost shows. Id 0 is null. */
struct node {
    uint32_t slot_count, length, visit;
    uint32_t *children;
    struct object *found_at;
};

static VECTOR(struct node) nodes;
static struct thread self;
static ref_t *roots[ROOTS], *weak_roots[WEAK_ROOTS];
static uint32_t root_ids[ROOTS], weak_ids[WEAK_ROOTS], visit;
static unsigned exhaustions, spills;

static uint32_t below(uint32_t bound)
{
    return lrand48() % bound;
}

static uint32_t id_of(const struct object *object)
{
    return object ? object->mark >> MARK_HASH_SHIFT : 0;
}

static struct object *new_object(enum kind kind, uint32_t length)
{
    const struct class *class = &classes[kind];
    size_t size = class_is_array(class) ? array_size(class, length) : class->instance_size;
    const char *why;
    struct object *object = heap_allocate_fast(&self, size) ?: heap_allocate_slow(&self, size, &why);
    if (!object)
        return NULL;
    for (size_t i = 0; i < size / 8; i++)
        VM_CHECK(((uint64_t *)object)[i] == 0);
    uint32_t id = nodes.count;
    *object = (struct object){ (uint64_t)id << MARK_HASH_SHIFT, kind, length };
    if (kind == BYTE_ARRAY)
        memset(ELEMENTS(object, char), (char)id, length);
    uint32_t slots = kind == BYTE_ARRAY ? 0 : kind == REF_ARRAY ? length : class->ref_runs->count;
    VECTOR_PUSH(&nodes, (struct node){ slots, length, .children = must_alloc(slots + 1, sizeof id) });
    return object;
}

static struct object *random_object(void)
{
    uint32_t length = below(2000) == 0 ? below(100000) : below(30) == 0 ? below(1200) : below(12);
    return new_object(below(2) ? PAIR : PAIR + below(KIND_END - PAIR), length);
}

static void set_root(unsigned root, struct object *object)
{
    *roots[root] = ref_encode(object);
    root_ids[root] = id_of(object);
}

static void link_at(struct object *holder, uint32_t slot, struct object *child)
{
    heap_store_element(holder, slot, child);
    nodes.items[id_of(holder)].children[slot] = id_of(child);
}

/* Slot 0 is left to the chain that hangs from each root, so that the graph keeps growing. */
static void link_at_random(struct object *holder, struct object *child)
{
    uint32_t count = nodes.items[id_of(holder)].slot_count;
    if (count > 1)
        link_at(holder, 1 + below(count - 1), child);
}

static struct object *wander(void)
{
    struct object *object = ref_decode(*roots[below(ROOTS)]);
    for (unsigned hops = below(20); hops > 0 && nodes.items[id_of(object)].slot_count; hops--)
        object = array_load_ref(object, below(nodes.items[id_of(object)].slot_count)) ?: object;
    return object;
}

static void check_contents(const struct object *object, const struct node *node)
{
    VM_CHECK((uint32_t)object->length == node->length);
    for (uint32_t i = 0; i < node->slot_count; i++)
        VM_CHECK(id_of(array_load_ref(object, i)) == node->children[i]);
    for (uint32_t i = 0; object->class_index == BYTE_ARRAY && i < node->length; i++)
        VM_CHECK(ELEMENTS(object, char)[i] == (char)id_of(object));
}

static void check_weak_roots(bool exact)
{
    for (unsigned i = 0; i < WEAK_ROOTS; i++) {
        const struct node *node = &nodes.items[weak_ids[i]];
        struct object *object = ref_decode(*weak_roots[i]);
        VM_CHECK(node->visit == visit ? object == node->found_at
                                      : !object || (!exact && id_of(object) == weak_ids[i]));
    }
}

static void check_graph(const struct collection *collection)
{
    SCOPED_VECTOR(struct object *, pending);
    for (unsigned i = 0; i < ROOTS; i++) {
        VM_CHECK(id_of(ref_decode(*roots[i])) == root_ids[i]);
        VECTOR_PUSH(&pending, ref_decode(*roots[i]));
    }
    int64_t live = 0;
    for (visit++; pending.count;) {
        struct object *object = VECTOR_POP(&pending);
        struct node *node = &nodes.items[id_of(object)];
        VM_CHECK(node->visit != visit || node->found_at == object);
        if (!object || node->visit == visit)
            continue;
        node->visit = visit;
        node->found_at = object;
        live += object_size(object);
        check_contents(object, node);
        for (uint32_t i = 0; i < node->slot_count; i++)
            if (node->children[i])
                VECTOR_PUSH(&pending, array_load_ref(object, i));
    }
    bool full = collection->kind == COLLECTION_FULL;
    check_weak_roots(full);
    VM_CHECK(!full || live == heap_usage().used + (int64_t)space_used(&heap.spaces[heap_to_space_id()]));
    spills += full && collection->after[POOL_EDEN].used > 0;
}

static void take_step(void)
{
    struct object *object = random_object();
    if (!object) {
        exhaustions++;
        for (unsigned i = 0; i < ROOTS; i++)
            set_root(i, NULL);
        return;
    }
    unsigned root = below(ROOTS), weak = below(WEAK_ROOTS);
    if (below(10) == 0) {
        *weak_roots[weak] = ref_encode(object);
        weak_ids[weak] = id_of(object);
    }
    link_at_random(object, wander());
    if (below(5) == 0 && nodes.items[id_of(object)].slot_count) {
        link_at(object, 0, ref_decode(*roots[root]));
        set_root(root, object);
    } else if (below(4) == 0) {
        link_at_random(wander(), object);
    }
    if (below(STEPS_PER_EXPLICIT_COLLECTION) == 0)
        heap_collect(&self, "System.gc()");
}

static void set_up_vm(const char *flags)
{
    static struct frame_header entry_frame[2];
    struct error err;
    AUTO_FREE char *settings = must_format("MaxHeapSize=2m VerifyAfterGC=true %s", flags);
    for (char *rest = settings, *value; (value = strsep(&rest, " "));) {
        struct flag *flag = flag_find(strsep(&value, "="));
        VM_CHECK(flag_set(flag, value, FLAG_FROM_COMMAND_LINE, &err));
    }
    VM_CHECK(heap_init(&err));
    for (enum kind kind = PAIR; kind < KIND_END; kind++)
        class_table[kind] = &classes[kind];
    class_table_length = KIND_END;
    self.frame = (union value *)&entry_frame[1];
    all_threads = &self;
    for (unsigned i = 0; i < ROOTS; i++)
        roots[i] = ref_store_add(&vm_roots, NULL);
    for (unsigned i = 0; i < WEAK_ROOTS; i++)
        weak_roots[i] = ref_store_add(&vm_weak_roots, NULL);
    VECTOR_PUSH(&nodes, (struct node){ 0 });
    heap_add_listener(check_graph);
}

/* A process has one heap, so each run gets a process. */
static void run_with(const char *flags)
{
    pid_t child = fork();
    if (child == 0) {
        srand48(atol(getenv("CJVM_SEED") ?: "1"));
        set_up_vm(flags);
        while (exhaustions < 2 || !spills || !collector_statistics[COLLECTION_YOUNG].count)
            take_step();
        /* A full heap must end in an error, not in a collection for every object. */
        VM_CHECK(collector_statistics[COLLECTION_FULL].count < 250 * exhaustions);
        _exit(0);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

TEST(one_worker_keeps_the_graph)
{
    run_with("UseSerialGC=true");
}

TEST(many_workers_keep_the_graph)
{
    run_with("UseParallelGC=true ParallelGCThreads=4 ParallelGCDelayMicros=0 UseGCOverheadLimit=false");
}

TEST(a_heap_that_grows_and_shrinks_keeps_the_graph)
{
    run_with("InitialHeapSize=2m MaxHeapSize=4m ShrinkHeapInSteps=false MaxTenuringThreshold=2");
}

TEST(a_small_old_generation_keeps_the_graph)
{
    run_with("UseParallelGC=true NewSize=1536k SurvivorRatio=1 PretenureSizeThreshold=2k UseTLAB=false");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_worker_keeps_the_graph),
        cmocka_unit_test(many_workers_keep_the_graph),
        cmocka_unit_test(a_heap_that_grows_and_shrinks_keeps_the_graph),
        cmocka_unit_test(a_small_old_generation_keeps_the_graph),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
