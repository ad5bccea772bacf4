/* List scheduling within a block: the longest chain goes first, which hoists loads as far as the
 * registers allow. */
#include "kernel/ptx/lowering.h"

/* An instruction is compared with, and may overtake, this many before it. */
enum { WINDOW = 192, LEAST_HEADROOM = 8, MISS_CYCLES = 2000 };

typedef struct {
    uint64_t after[WINDOW / 64]; /* bit d: must follow the instruction d + 1 earlier */
    uint32_t waiting;            /* for so many of those */
    uint32_t height;             /* cycles from its issue to the end of the block */
    uint32_t ready;              /* the cycle at which its sources are */
    bool leads_to_load;          /* it is one, or one in the block needs its result */
    bool placed;
} node;

typedef struct {
    const ptx_lowering *lowering;
    const ptx_liveness *liveness;
    int32_t *live_at; /* general registers, at each position */
    /* Of the unrolling at hand. */
    ptx_op *original, *ops; /* the values of the latter are whole ones */
    node *nodes;
    uint32_t count;
    uint32_t start, end;  /* positions */
    uint32_t *references; /* to each value, by instructions not yet placed */
    bool *written;        /* each value, by one that is */
    int32_t live, limit;  /* general registers */
} scheduler;

/* What a compiler assumes, not what the machine takes. */
static uint32_t latency(const ptx_op *op)
{
    if (ws_op_has_lines(op->kind))
        return 200;
    if (op->kind == WS_OP_FP64 || op->kind == WS_OP_GUARD)
        return op->kind == WS_OP_FP64 ? 8 : 13;
    return op->kind < WS_OP_SFU || op->kind == WS_OP_UNIFORM ? 4 : 24;
}

static bool reads(const ptx_op *op, uint32_t value)
{
    for (uint32_t i = 0; i < op->source_count; i++)
        if (op->sources[i] == value)
            return true;
    return false;
}

static bool may_overlap(const ptx_op *first, const ptx_op *second)
{
    const ptx_instruction *a = first->ordered, *b = second->ordered;
    int64_t apart = (int64_t)((uint64_t)b->offset + b->sources[0].value - (uint64_t)a->offset -
                              a->sources[0].value);

    if (a->space != b->space)
        return a->space == PTX_GENERIC || b->space == PTX_GENERIC;
    if (a->sources[0].kind != b->sources[0].kind || a->sources[0].reg != b->sources[0].reg ||
        first->iteration != second->iteration)
        return true;
    return apart < a->timed_bytes && -apart < b->timed_bytes;
}

static bool keep_order(const ptx_op *first, const ptx_op *second)
{
    const ptx_instruction *a = first->ordered, *b = second->ordered;

    if (first->splits || second->splits || (b && ptx_ends_block(b->form.opcode)))
        return true;
    if (!a || !b || (a->form.flags | b->form.flags) & PTX_READ_ONLY)
        return false;
    if (a->form.opcode == PTX_FENCE || b->form.opcode == PTX_FENCE ||
        a->form.flags & b->form.flags & PTX_STRONG)
        return true;
    return (a->form.opcode != PTX_LOAD || b->form.opcode != PTX_LOAD) && may_overlap(first, second);
}

static bool depends(const ptx_op *first, const ptx_op *second)
{
    return (first->dest != PTX_NONE &&
            (first->dest == second->dest || reads(second, first->dest))) ||
           (second->dest != PTX_NONE && reads(first, second->dest)) || keep_order(first, second);
}

static bool follows(const scheduler *s, uint32_t later, uint32_t earlier)
{
    uint32_t distance = later - earlier - 1;

    return s->nodes[later].after[distance / 64] >> distance % 64 & 1;
}

static uint32_t delay(const scheduler *s, uint32_t earlier, uint32_t later)
{
    return reads(&s->ops[later], s->ops[earlier].dest) ? latency(&s->ops[earlier]) : 1;
}

static void link_nodes(scheduler *s)
{
    for (uint32_t i = s->count; i-- > 0;) {
        s->nodes[i].height = s->ops[i].dest == PTX_NONE ? 1 : latency(&s->ops[i]);
        s->nodes[i].leads_to_load = ws_op_has_lines(s->ops[i].kind) && s->ops[i].dest != PTX_NONE;
        for (uint32_t later = i + 1; later < WS_MIN(s->count, i + 1 + WINDOW); later++) {
            if (!depends(&s->ops[i], &s->ops[later]))
                continue;
            s->nodes[later].after[(later - i - 1) / 64] |= ws_bit((later - i - 1) % 64);
            s->nodes[later].waiting++;
            s->nodes[i].leads_to_load |= s->nodes[later].leads_to_load;
            s->nodes[i].height =
                WS_MAX(s->nodes[i].height, delay(s, i, later) + s->nodes[later].height);
        }
        for (uint32_t source = 0; source < s->ops[i].source_count; source++)
            s->references[s->ops[i].sources[source]]++;
    }
}

static int32_t general_words(const scheduler *s, uint32_t value)
{
    const ptx_value *v = &s->lowering->values.items[value];

    return v->file == PTX_GENERAL ? v->words : 0;
}

/* How many more registers are live after the instruction than before. */
static int32_t growth(const scheduler *s, const ptx_op *op)
{
    const ptx_interval *intervals = s->liveness->intervals;
    int32_t words = 0;

    if (op->dest != PTX_NONE && !s->written[op->dest] && intervals[op->dest].start >= s->start &&
        (s->references[op->dest] > 0 || intervals[op->dest].end >= s->end))
        words += general_words(s, op->dest);
    for (uint32_t i = 0; i < op->source_count; i++)
        if (s->references[op->sources[i]] == 1 && intervals[op->sources[i]].end < s->end)
            words -= general_words(s, op->sources[i]);
    return words;
}

/* The oldest instruction is always allowed, so a block can be finished whatever the limit. */
static uint32_t choose(const scheduler *s, uint32_t oldest, uint32_t now)
{
    uint32_t best = oldest;

    for (uint32_t i = oldest + 1; i < WS_MIN(s->count, oldest + 1 + WINDOW); i++) {
        const node *candidate = &s->nodes[i];
        uint32_t start = WS_MAX(candidate->ready, now),
                 best_start = WS_MAX(s->nodes[best].ready, now);

        if (candidate->placed || candidate->waiting > 0 || start > best_start ||
            (start == best_start && candidate->height <= s->nodes[best].height))
            continue;
        int32_t more = growth(s, &s->ops[i]);
        if (more <= 0 || s->live + more <= s->limit)
            best = i;
    }
    return best;
}

static void place(scheduler *s, uint32_t chosen, uint32_t now)
{
    const ptx_op *op = &s->ops[chosen];

    s->live += growth(s, op);
    s->nodes[chosen].placed = true;
    if (op->dest != PTX_NONE)
        s->written[op->dest] = true;
    for (uint32_t i = 0; i < op->source_count; i++)
        s->references[op->sources[i]]--;
    for (uint32_t later = chosen + 1; later < WS_MIN(s->count, chosen + 1 + WINDOW); later++)
        if (follows(s, later, chosen)) {
            node *next = &s->nodes[later];
            /* A load may miss, so what only consumes it must not hold up other loads. */
            bool consumes = ws_op_has_lines(op->kind) && !next->leads_to_load &&
                            reads(&s->ops[later], op->dest);

            next->waiting--;
            next->ready =
                WS_MAX(next->ready, now + (consumes ? MISS_CYCLES : delay(s, chosen, later)));
        }
}

static void keep_wholes(const ptx_lowering *lowering, ptx_op *op)
{
    uint32_t count = op->source_count;

    op->source_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t whole = ptx_whole(lowering, op->sources[i]);

        if (!reads(op, whole))
            op->sources[op->source_count++] = whole;
    }
    if (op->dest != PTX_NONE)
        op->dest = ptx_whole(lowering, op->dest);
}

static void count_live(scheduler *s)
{
    for (uint32_t value = 0; value < s->liveness->values; value++) {
        ptx_interval live = s->liveness->intervals[value];

        if (live.start != PTX_NONE) {
            s->live_at[live.start + 1] += general_words(s, value);
            s->live_at[live.end + 1] -= general_words(s, value);
        }
    }
    for (uint32_t position = 0; position < s->liveness->position; position++)
        s->live_at[position + 1] += s->live_at[position];
}

static void reorder(scheduler *s, uint32_t registers, ptx_ops *ops)
{
    uint32_t oldest = 0, now = 0;

    s->count = ops->count;
    s->start = ptx_position_of(s->lowering, s->liveness, ops);
    s->end = s->start + 2 * ops->count;
    s->live = s->live_at[s->start];
    /* ptxas would recompute some of what is kept live here, so there is always a little room. */
    s->limit = WS_MAX((int32_t)registers, s->live + LEAST_HEADROOM);
    for (uint32_t i = 0; i < ops->count; i++) {
        s->nodes[i] = (node){0};
        s->ops[i] = s->original[i] = ops->items[i];
        keep_wholes(s->lowering, &s->ops[i]);
    }
    link_nodes(s);
    for (uint32_t placed = 0; placed < s->count; placed++) {
        while (s->nodes[oldest].placed)
            oldest++;
        uint32_t chosen = choose(s, oldest, now);
        now = WS_MAX(now, s->nodes[chosen].ready);
        place(s, chosen, now++);
        ops->items[placed] = s->original[chosen];
    }
}

bool ws_ptx_schedule(const ptx_lowering *lowering, const ptx_liveness *liveness, uint32_t registers)
{
    uint32_t most = ptx_most_ops(lowering);
    scheduler s = {
        .lowering = lowering,
        .liveness = liveness,
        .live_at = WS_NEW(lowering->scratch, int32_t, liveness->position + 1),
        .original = WS_NEW(lowering->scratch, ptx_op, most),
        .ops = WS_NEW(lowering->scratch, ptx_op, most),
        .nodes = WS_NEW(lowering->scratch, node, most),
        .references = WS_NEW(lowering->scratch, uint32_t, liveness->values),
        .written = WS_NEW(lowering->scratch, bool, liveness->values),
    };

    if (!s.live_at || !s.original || !s.ops || !s.nodes || !s.references || !s.written)
        return false;
    count_live(&s);
    PTX_EACH_UNROLLING (ops, lowering)
        if (ops->count > 2)
            reorder(&s, registers, ops);
    return true;
}
