#include "vm/platform/flags.h"
#include "vm/translate/fusion.h"

enum { NO_REGISTER = -1 };

struct assembler {
    struct ir *ir;
    uint32_t *label_offsets;
    uint32_t size, op_count;
    struct site *sites;
    uint32_t site_count;
};

/* A call has its first argument in `b` and its second in `a`. */
static uint16_t source_register(const struct insn *insn, enum variant field)
{
    if (insn_has(insn, OP_CALLS))
        return insn->arguments[field == VARIANT_B ? 0 : 1];
    return field == VARIANT_A ? insn->a : field == VARIANT_B ? insn->b : insn->c;
}

static enum variant pick_variant(struct insn *insn, int accumulated)
{
    unsigned registers = insn->link ? 0 : op_infos[insn->opcode].registers;
    if (op_is_commutative(insn->opcode) && insn->c == accumulated) {
        insn->c = insn->b;
        insn->b = accumulated;
    } else if ((insn->opcode == OP_IF_EQ || insn->opcode == OP_IF_NE) && insn->a == accumulated) {
        insn->a = insn->b;
        insn->b = accumulated;
    }
    static const enum variant order[] = { VARIANT_B, VARIANT_C, VARIANT_A };
    for (size_t i = 0; i < COUNT_OF(order); i++)
        if (registers & 1U << order[i] && source_register(insn, order[i]) == accumulated)
            return order[i];
    return VARIANT_N;
}

static void pick_variants(struct ir *ir)
{
    int accumulated = NO_REGISTER;
    VECTOR_FOREACH (insn, &ir->insns) {
        if (insn_is_op(insn))
            insn->variant = pick_variant(insn, accumulated);
        if (insn->has_result)
            accumulated = insn->a;
        else if (!insn_is_op(insn) || insn->link || op_has(insn->opcode, OP_STOPS))
            accumulated = NO_REGISTER;
    }
}

static uint32_t size_of(const struct insn *insn)
{
    size_t size = sizeof(struct op) + op_infos[insn->opcode].words * sizeof(union word);
    if (op_has(insn->opcode, OP_LISTS))
        size += insn->count * sizeof(uint16_t);
    else if (insn_is_switch(insn))
        size += sizeof(struct switch_table) +
                insn->count * sizeof(int32_t) * (insn->opcode == OP_LOOKUP_SWITCH ? 2 : 1);
    return align_up(size, sizeof(union word));
}

static void add_site(struct assembler *as, struct site site, uint32_t offset)
{
    const struct site *last = as->site_count ? &as->sites[as->site_count - 1] : NULL;
    /* An instruction that cannot stop gets a site only so that a sampler finds the right method. */
    if (site.refs == NO_REFS && last && last->scope == site.scope)
        return;
    site.refs = site.refs == NO_REFS ? 0 : site.refs;
    site.offset = offset;
    as->sites[as->site_count++] = site;
}

static void add_sites(struct assembler *as, const struct insn *insn)
{
    struct site site = insn->site;
    /* A call's pc is its end, so it can have a second site. Only one that links needs the first. */
    bool stops_with_arguments = insn->opcode >= OP_CALL_INTERFACE_1;
    if (op_has(insn->opcode, OP_CALLS) && site.refs != insn->refs_in_callee) {
        if (stops_with_arguments)
            add_site(as, site, as->size);
        site.refs = insn->refs_in_callee;
        add_site(as, site, as->size + (stops_with_arguments ? sizeof(struct op) : 0));
    } else {
        add_site(as, site, as->size);
    }
}

static void lay_out(struct assembler *as)
{
    VECTOR_FOREACH (insn, &as->ir->insns) {
        if (!insn_is_op(insn)) {
            as->label_offsets[insn->label] = as->size;
            continue;
        }
        add_sites(as, insn);
        as->size += size_of(insn);
        as->op_count++;
    }
}

static void write_call(struct op *op, const struct insn *insn)
{
    op->words[1].bits = (uint64_t)insn->a << 32 | insn->x * sizeof(union value);
    if (insn->opcode >= OP_CALL_VIRTUAL_1 && insn->opcode <= OP_CALL_VIRTUAL_LIST)
        op->words[0].bits = ((const struct method *)insn->word.pointer)->vtable_index;
    if (op_has(insn->opcode, OP_LISTS)) {
        op->a = insn->count;
        memcpy(&op->words[2], insn->arguments, insn->count * sizeof(uint16_t));
        return;
    }
    uint16_t *fields[MAX_DIRECT_ARGUMENTS] = { &op->b, &op->a, &op->c, &op->d };
    for (uint32_t i = 0; i < insn->count; i++)
        *fields[i] = insn->arguments[i];
}

static void write_switch(const struct assembler *as, struct op *op, const struct insn *insn, uint32_t offset)
{
    struct switch_table *table = (struct switch_table *)op->words;
    int32_t *distances = table->entries;
    table->count = insn->count;
    table->low = insn->cases->low;
    if (insn->opcode == OP_LOOKUP_SWITCH)
        distances = mempcpy(table->entries, insn->cases->keys, insn->count * sizeof(int32_t));
    for (uint32_t i = 0; i < insn->count; i++)
        distances[i] = as->label_offsets[insn->cases->targets[i]] - offset;
}

static void write_op(const struct assembler *as, struct op *op, const struct insn *insn, uint32_t offset)
{
    op->a = insn->a;
    op->b = insn->b;
    op->x = insn->label ? (int32_t)(as->label_offsets[insn->label] - offset) : insn->x;
    if (op_infos[insn->opcode].registers & READS_C)
        op->c = insn->c;
    if (op_infos[insn->opcode].words > 0)
        op->words[0] = insn->word;
    if (op_has(insn->opcode, OP_CALLS))
        write_call(op, insn);
    else if (insn_is_switch(insn))
        write_switch(as, op, insn, offset);
}

static handler_fn **choose_handlers(const struct assembler *as, struct arena *arena, bool fuse)
{
    uint16_t *forms = ARENA_ARRAY(arena, uint16_t, as->op_count);
    handler_fn **chosen = ARENA_ARRAY(arena, handler_fn *, as->op_count);
    size_t count = 0;
    VECTOR_FOREACH (insn, &as->ir->insns) {
        if (insn_is_op(insn)) {
            forms[count] = insn_form(insn);
            chosen[count++] = handlers.by_form[FORM(insn->link ? insn->link : insn->opcode, insn->variant)];
        }
    }
    if (fuse)
        fusion_choose(forms, count, chosen, arena);
    return chosen;
}

static void *append(char **at, const void *items, size_t size)
{
    void *start = *at;
    *at = mempcpy(start, items, size);
    return start;
}

static struct code *allocate_code(const struct assembler *as)
{
    struct ir *ir = as->ir;
    size_t scopes = ir->scopes.count * sizeof(struct scope), sites = as->site_count * sizeof(struct site);
    size_t catches = ir->catches.count * sizeof(struct catch_clause),
           refs = ir->ref_nodes.count * sizeof(struct ref_node);
    struct code *code = loader_alloc(ir->scopes.items[0].method->holder->loader,
                                     sizeof *code + as->size + scopes + sites + catches + refs);
    char *at = (char *)code->ops + as->size;
    VECTOR_FOREACH (clause, &ir->catches)
        if (clause->target != NO_CATCH)
            clause->target = as->label_offsets[clause->target];
    code->scopes = append(&at, ir->scopes.items, scopes);
    code->sites = append(&at, as->sites, sites);
    code->catches = append(&at, ir->catches.items, catches);
    code->ref_nodes = append(&at, ir->ref_nodes.items, refs);
    code->site_count = as->site_count;
    code->size = as->size;
    code->register_count = ir->register_count;
    return code;
}

struct code *ir_assemble(struct ir *ir, struct arena *arena, bool fuse)
{
    pick_variants(ir);
    if (fuse && vm_flags.InstructionCountFile)
        tally_instrument(ir);
    struct assembler as = { ir, ARENA_ARRAY(arena, uint32_t, ir->label_count + 1) };
    as.sites = ARENA_ARRAY(arena, struct site, ir->insns.count + ir->call_count);
    lay_out(&as);
    struct code *code = allocate_code(&as);
    handler_fn **handler = choose_handlers(&as, arena, fuse);
    uint32_t offset = 0;
    VECTOR_FOREACH (insn, &ir->insns) {
        if (insn_is_op(insn)) {
            struct op *op = (struct op *)((char *)code->ops + offset);
            op->handler = *handler++;
            write_op(&as, op, insn, offset);
            offset += size_of(insn);
        }
    }
    VECTOR_FOREACH (entry, &ir->loop_entries)
        *entry->offset = as.label_offsets[entry->label] + 1;
    return code;
}
