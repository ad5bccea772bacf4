/* Running on borrowed storage.
 *
 * A warp's highest registers live on the lender. A small write-back cache in the borrower holds the
 * ones in use, and a scout runs a few instructions ahead of issue to fetch what they will read.
 * The stream carries no shared-memory addresses, so a CTA that borrows a share of its shared memory
 * sends that share of its accesses to the lender. */
#include "gpu/sm/warp.h"

enum { REGISTER_BYTES = 4 * WS_WARP_LANES, SHARE_BITS = 16 };

typedef struct {
    uint16_t key; /* warp slot and register */
    bool valid, dirty, referenced;
} entry;

struct ws_operand_cache {
    entry *entries;
    uint32_t hand;                        /* of the clock algorithm */
    uint16_t place[WS_SM_MAX_WARPS << 8]; /* by key: one more than its entry, or 0 */
};

static void send(ws_sm *sm, ws_warp *warp, ws_request *request, uint32_t bytes, uint32_t passes,
                 ws_local_time time)
{
    ws_kernel_counts *counts = &warp->launch->account.counts;

    counts->remote_accesses++;
    counts->remote_bytes += bytes;
    request->line = bytes;
    request->passes = (uint8_t)passes;
    request->target = (uint16_t)sm->ctas[warp->cta].loan.lender;
    ws_memory_send_remote(sm->memory, request, ws_absolute(sm, time));
}

bool ws_remote_shared(ws_sm *sm, ws_warp *warp, ws_local_time start)
{
    ws_op op = warp->op;
    uint32_t passes = WS_MAX(op.count, 1U);

    warp->remote_share_owed += warp->remote_share;
    if (!(warp->remote_share_owed >> SHARE_BITS) || !op.lanes ||
        !ws_requests_reserve(&sm->memory->pool))
        return false;
    warp->remote_share_owed -= 1U << SHARE_BITS;

    uint32_t bytes = WS_MIN(op.lanes * 4U * (op.extra_dest + 1U), passes * WS_LINE_BYTES);
    send(sm, warp,
         ws_warp_request(sm, warp, WS_REQUEST_REMOTE_SHARED, op.destination,
                         ws_extra_dest(sm, warp)),
         (uint32_t)ws_round_up(bytes, WS_SECTOR_BYTES), passes, start);
    return true;
}

static void move_register(ws_sm *sm, ws_warp *warp, uint32_t destination, ws_local_time now)
{
    send(sm, warp, ws_warp_request(sm, warp, WS_REQUEST_REMOTE_REGISTER, destination, 0),
         REGISTER_BYTES, 1, now);
}

static entry *evict(ws_sm *sm, ws_local_time now)
{
    ws_operand_cache *cache = sm->operands;

    for (;;) {
        entry *victim = &cache->entries[cache->hand];
        cache->hand = (cache->hand + 1) % sm->memory->config->remote.cache_entries;
        if (victim->valid && victim->referenced) {
            victim->referenced = false;
            continue;
        }

        ws_warp *owner = &sm->warps[victim->key >> 8];
        /* What a warp leaves when it ends is dead, and is not written back. */
        if (victim->valid && victim->dirty &&
            sm->ctas[owner->cta].issuing & ws_bit(victim->key >> 8))
            move_register(sm, owner, WS_NO_REGISTER, now);
        if (victim->valid)
            cache->place[victim->key] = 0;
        return victim;
    }
}

/* Brings a register into the cache. One that is about to be written needs no fetch, and nor does
 * one that a reply is on its way to. */
static void touch(ws_sm *sm, ws_warp *warp, uint32_t number, bool writes, ws_local_time now)
{
    ws_operand_cache *cache = sm->operands;
    uint32_t key = ws_warp_slot(sm, warp) << 8 | number;

    if (number < warp->first_remote_register || number >= warp->launch->kernel->registers)
        return;
    if (!cache->place[key]) {
        entry *fresh = evict(sm, now);
        *fresh = (entry){.key = (uint16_t)key, .valid = true};
        cache->place[key] = (uint16_t)(fresh - cache->entries + 1);
        if (!writes && !(warp->scoreboard[number] & WS_PENDING)) {
            warp->launch->account.counts.operand_misses++;
            move_register(sm, warp, number, WS_MAX(now, ws_stamp_time(warp->scoreboard[number])));
        }
    }

    entry *held = &cache->entries[cache->place[key] - 1];
    held->referenced = true;
    held->dirty |= writes;
}

static void touch_operands(ws_sm *sm, ws_warp *warp, ws_op op, ws_local_time now)
{
    for (uint32_t i = 0; i < WS_OP_SOURCES; i++)
        touch(sm, warp, op.sources[i], false, now);
    for (uint32_t i = 0; i <= op.extra_dest; i++)
        touch(sm, warp, op.destination + i, true, now);
}

static uint32_t line_words(ws_op op)
{
    return ws_op_has_lines(op.kind) ? op.count : 0;
}

void ws_remote_operands(ws_sm *sm, ws_warp *warp, ws_local_time now)
{
    if (!ws_requests_reserve(&sm->memory->pool))
        return;
    for (uint32_t i = 0; i < WS_OP_SOURCES; i++)
        warp->launch->account.counts.operand_reads +=
            warp->op.sources[i] >= warp->first_remote_register &&
            warp->op.sources[i] < warp->launch->kernel->registers;
    touch_operands(sm, warp, warp->op, now);
    if (warp->scouted)
        warp->scouted--;
    else
        warp->scout = warp->next + line_words(warp->op);
    for (; warp->scouted < sm->memory->config->remote.prefetch_depth && warp->scout < warp->end &&
           ws_requests_reserve(&sm->memory->pool);
         warp->scouted++) {
        ws_op op = warp->scout->op;
        touch_operands(sm, warp, op, now);
        warp->scout += 1 + line_words(op);
    }
}

static bool make_cache(ws_sm *sm)
{
    ws_arena *arena = sm->memory->pool.arena;
    ws_operand_cache *cache = WS_NEW(arena, ws_operand_cache, 1);

    if (!cache ||
        !(cache->entries = WS_NEW(arena, entry, sm->memory->config->remote.cache_entries))) {
        (void)ws_fail_memory(sm->err);
        return false;
    }
    sm->operands = cache;
    return true;
}

static void forget(ws_sm *sm, const ws_warp *warp)
{
    uint16_t *places = &sm->operands->place[ws_warp_slot(sm, warp) << 8];

    for (uint32_t number = warp->first_remote_register; number < WS_NO_REGISTER; number++)
        if (places[number]) {
            sm->operands->entries[places[number] - 1].valid = false;
            places[number] = 0;
        }
}

void ws_remote_attach(ws_sm *sm, ws_warp *warp, const ws_cta *cta)
{
    ws_resources loan = cta->loan.size, need = cta->launch->need;

    if (warp->borrows_registers)
        forget(sm, warp);
    warp->borrows_registers = false;
    warp->remote_share = warp->remote_share_owed = 0;
    if (!loan.ctas || sm->memory->config->remote.free)
        return;
    if (loan.shared_bytes >= need.shared_bytes)
        warp->remote_share = need.shared_bytes ? 1U << SHARE_BITS : 0;
    else
        warp->remote_share =
            (uint32_t)(((uint64_t)loan.shared_bytes << SHARE_BITS) / need.shared_bytes);

    uint32_t local =
        (need.registers - WS_MIN(loan.registers, need.registers)) / need.warps / WS_WARP_LANES;
    warp->first_remote_register = (uint8_t)WS_MIN(local, WS_NO_REGISTER);
    warp->borrows_registers =
        local < cta->launch->kernel->registers && (sm->operands || make_cache(sm));
}
