/* Reads a JVM through memory that is damaged on the way, and writes every report from it. Any result will do,
 * but a crash or a hang ends this program. The JVM itself is only paused. Usage: torn_reader PID FIRST_SEED
 * COUNT */
#include "agent/analysis/histogram.h"
#include "agent/base/map.h"
#include "agent/readers/open.h"
#include "agent/report/heap.h"
#include "agent/report/heap_dump.h"
#include "agent/report/threads.h"
#include "agent/target/memory_source.h"

#include <err.h>
#include <sys/resource.h>

enum { PAGE_WORDS = TARGET_PAGE_SIZE / 8, CPU_SECONDS_PER_SEED = 20 };

struct torn_memory {
    struct memory memory;
    struct memory *intact;
    struct map pages;
    uint64_t seed;
    unsigned page_odds, words_per_page; /* one page in so many has that many words changed */
};

static uint64_t next_random(uint64_t *state)
{
    return hash_u64(hash_u64(++*state));
}

/* Pointers that lead to their own or a neighbouring record make the loops that random bits never would. */
static uint64_t wrong_word(uint64_t *state, const uint64_t *words, size_t index, target_addr page)
{
    switch (next_random(state) % 8) {
    case 0:
        return 0;
    case 1:
        return UINT64_MAX >> next_random(state) % 64;
    case 2:
        return next_random(state);
    case 3:
        return words[index] ^ UINT64_C(1) << next_random(state) % 64;
    case 4:
        return page + (index - next_random(state) % 16) * 8;
    default:
        return words[next_random(state) % PAGE_WORDS];
    }
}

static uint64_t *load_page(struct torn_memory *torn, target_addr page)
{
    uint64_t *words = must_resize(NULL, PAGE_WORDS, sizeof *words),
             state = hash_u64(page) ^ hash_u64(torn->seed);
    bool damaged = torn->page_odds && next_random(&state) % torn->page_odds == 0;
    if (!memory_read(torn->intact, page, words, TARGET_PAGE_SIZE) ||
        (damaged && next_random(&state) % 16 == 0)) {
        free(words);
        return NULL;
    }
    for (unsigned i = 0; damaged && i < torn->words_per_page; i++) {
        size_t index = next_random(&state) % PAGE_WORDS;
        words[index] = wrong_word(&state, words, index, page);
    }
    return words;
}

static const uint8_t *torn_piece(struct memory *memory, target_addr address, size_t *available)
{
    struct torn_memory *torn = CONTAINER_OF(memory, struct torn_memory, memory);
    target_addr page = align_down(address, TARGET_PAGE_SIZE);
    if (!map_find(&torn->pages, page))
        map_put(&torn->pages, page, load_page(torn, page));
    const uint8_t *bytes = map_get(&torn->pages, page);
    *available = page + TARGET_PAGE_SIZE - address;
    return bytes ? bytes + (address - page) : NULL;
}

static int open_mapped_file(struct memory *memory, const struct memory_mapping *mapping, struct error *err)
{
    return memory_open_mapped_file(CONTAINER_OF(memory, struct torn_memory, memory)->intact, mapping, err);
}

static void drop_pages(struct torn_memory *torn)
{
    MAP_FOREACH (entry, &torn->pages)
        free(entry->pointer);
    map_deinit(&torn->pages);
}

/* Returns how many stacks were left unfinished. */
static size_t write_reports(struct reader *reader, FILE *out)
{
    SCOPED_ARENA(arena);
    struct error err;
    struct model_threads threads;
    struct model_heap heap;
    struct model_string_table strings;
    struct model_properties properties;
    struct model_areas areas;
    struct model_histogram histogram;
    size_t unfinished = 0;
    if (reader_threads(reader, &arena, READ_STACKS | READ_SYNCHRONIZERS, &threads, &err)) {
        report_thread_dump(out, &threads, (struct thread_report_options){ true, true });
        for (size_t i = 0; i < threads.count; i++)
            unfinished += threads.items[i].stack_gap != NULL;
    }
    if (reader_heap(reader, &arena, &heap, &err)) {
        report_heap(out, &heap, reader_string_table(reader, &strings, &err) ? &strings : NULL);
        report_regions(out, &heap);
    }
    reader_properties(reader, &arena, &properties, &err);
    reader_areas(reader, &arena, &areas, &err);
    if (histogram_take(reader, &arena, &histogram, &err))
        report_histogram(out, &histogram);
    heap_dump_write(reader, fileno(out), (struct heap_dump_options){ 0 }, &err);
    return unfinished;
}

/* Most seeds spare what the reader needs in order to open, or few would get any further. */
static size_t try_seed(struct memory *intact, uint64_t seed, FILE *out)
{
    static const struct memory_ops ops = { .piece = torn_piece, .open_mapped_file = open_mapped_file };
    struct torn_memory torn = { { &ops, MEMORY_CORE, .mappings = intact->mappings,
                                  .threads = intact->threads },
                                intact,
                                .seed = seed,
                                .words_per_page = 1 << seed % 7 };
    unsigned odds = 1 << seed / 7 % 7;
    struct error err;
    torn.page_odds = seed % 5 == 0 ? odds * 8 : 0;
    struct reader *reader = reader_open(&torn.memory, &err);
    drop_pages(&torn);
    torn.page_odds = odds;
    size_t unfinished = reader ? write_reports(reader, out) : 0;
    reader_close(reader);
    drop_pages(&torn);
    free(torn.memory.joined);
    return unfinished;
}

static void allow_more_time(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    setrlimit(RLIMIT_CPU,
              &(struct rlimit){ usage.ru_utime.tv_sec + usage.ru_stime.tv_sec + CPU_SECONDS_PER_SEED,
                                RLIM_INFINITY });
}

int main(int argc, char **argv)
{
    if (argc != 4)
        errx(2, "usage: torn_reader PID FIRST_SEED COUNT");
    struct error failure;
    struct memory *intact = memory_open_process((pid_t)strtol(argv[1], NULL, 10), &failure);
    if (!intact || !memory_pause(intact, 60000, &failure))
        errx(1, "%s", failure.message);
    FILE *out = fopen("/dev/null", "we");
    size_t unfinished = 0;
    for (uint64_t seed = strtoull(argv[2], NULL, 10), end = seed + strtoull(argv[3], NULL, 10); seed < end;
         seed++) {
        fprintf(stderr, "seed %lu\n", seed);
        allow_more_time();
        unfinished += try_seed(intact, seed, out);
    }
    printf("%zu stacks were marked as unfinished\n", unfinished);
    fclose(out);
    memory_close(intact);
    return 0;
}
