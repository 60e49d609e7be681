#include "vm/model/symbol.h"

#include "agent/base/alloc.h"
#include "agent/base/map.h"
#include "vm/platform/mutex.h"

/* The first size holds what a small program needs, so that start-up never rehashes. */
enum { FIRST_BUCKET_COUNT = 1 << 14, PERMANENT = UINT16_MAX };

static struct {
    struct mutex lock;
    struct symbol **buckets;
    size_t bucket_count, count, released;
} table;

static struct symbol **bucket_of(uint32_t hash)
{
    return &table.buckets[hash & (table.bucket_count - 1)];
}

static void insert(struct symbol *symbol)
{
    struct symbol **bucket = bucket_of(symbol->hash);
    symbol->next = *bucket;
    *bucket = symbol;
}

static void grow(void)
{
    AUTO_FREE struct symbol **old = table.buckets;
    size_t old_count = table.bucket_count;
    table.bucket_count = old_count ? 2 * old_count : FIRST_BUCKET_COUNT;
    table.buckets = must_alloc(table.bucket_count, sizeof *table.buckets);
    for (size_t i = 0; i < old_count; i++) {
        for (struct symbol *symbol = old[i], *next; symbol; symbol = next) {
            next = symbol->next;
            insert(symbol);
        }
    }
}

static struct symbol *find(struct utf8 text, uint32_t hash)
{
    struct symbol *symbol = table.buckets ? *bucket_of(hash) : NULL;
    while (symbol && (symbol->hash != hash || !utf8_equal(symbol_utf8(symbol), text)))
        symbol = symbol->next;
    return symbol;
}

static const struct symbol *add_users(struct utf8 text, unsigned users)
{
    uint32_t hash = hash_bytes(text.chars, text.length);
    MUTEX_SCOPE(&table.lock);
    struct symbol *symbol = find(text, hash);
    if (!symbol) {
        if (table.count++ >= 2 * table.bucket_count)
            grow();
        symbol = must_resize(NULL, sizeof *symbol + text.length + 1, 1);
        *symbol = (struct symbol){ .hash = hash, .length = text.length };
        *(char *)mempcpy(symbol->text, text.chars, text.length) = '\0';
        insert(symbol);
    }
    symbol->users = MIN(symbol->users + users, PERMANENT);
    return symbol;
}

const struct symbol *symbol_intern(struct utf8 text)
{
    return add_users(text, PERMANENT);
}

const struct symbol *symbol_acquire(struct utf8 text)
{
    return add_users(text, 1);
}

void symbol_release(const struct symbol *symbol)
{
    MUTEX_SCOPE(&table.lock);
    if (symbol && symbol->users != PERMANENT)
        table.released += --((struct symbol *)symbol)->users == 0;
}

const struct symbol *symbol_find(struct utf8 text)
{
    uint32_t hash = hash_bytes(text.chars, text.length);
    MUTEX_SCOPE(&table.lock);
    return find(text, hash);
}

void symbol_table_sweep(void)
{
    MUTEX_SCOPE(&table.lock);
    if (table.released <= table.count / 8)
        return;
    table.released = 0;
    for (size_t i = 0; i < table.bucket_count; i++) {
        for (struct symbol **link = &table.buckets[i], *symbol; (symbol = *link);) {
            if (symbol->users > 0) {
                link = &symbol->next;
                continue;
            }
            *link = symbol->next;
            table.count--;
            free(symbol);
        }
    }
}

struct symbol_statistics symbol_table_statistics(void)
{
    MUTEX_SCOPE(&table.lock);
    struct symbol_statistics result = { .buckets = table.bucket_count, .entries = table.count };
    for (size_t i = 0; i < table.bucket_count; i++) {
        size_t length = 0;
        for (const struct symbol *symbol = table.buckets[i]; symbol; symbol = symbol->next, length++)
            result.bytes += align_up(sizeof *symbol + symbol->length + 1, 8);
        double deviation = (double)length - (double)table.count / table.bucket_count;
        result.bucket_variance += deviation * deviation / table.bucket_count;
        result.longest_bucket = MAX(result.longest_bucket, length);
    }
    return result;
}
