/* The TLB against a naive reference, and how its misses are classed. */
#include "nic/rig.h"

#include <string.h>

enum { MOST_ENTRIES = 64, PAGE_BITS = 12, PAGES_PER_BUFFER = 8 };

typedef struct {
    bool valid;
    uint32_t job;
    uint64_t page, filled, used;
} naive_entry;

typedef struct {
    const char *policy;
    uint32_t entries, ways;
    naive_entry at[MOST_ENTRIES];
    uint64_t clock;
} naive_tlb;

static bool goes_first(const naive_tlb *tlb, const naive_entry *a, const naive_entry *b)
{
    if (!a->valid || !b->valid)
        return !a->valid;
    if (strcmp(tlb->policy, "fifo") == 0)
        return a->filled < b->filled;
    return strcmp(tlb->policy, "mru") == 0 ? a->used > b->used : a->used < b->used;
}

/* Looks the page up, and fills it on a miss. */
static bool naive_access(naive_tlb *tlb, uint32_t job, uint64_t page)
{
    naive_entry *set = &tlb->at[page % (tlb->entries / tlb->ways) * tlb->ways];
    naive_entry *victim = set;

    tlb->clock++;
    for (naive_entry *entry = set; entry < set + tlb->ways; entry++) {
        if (entry->valid && entry->job == job && entry->page == page) {
            entry->used = tlb->clock;
            return true;
        }
        if (goes_first(tlb, entry, victim))
            victim = entry;
    }
    *victim = (naive_entry){true, job, page, tlb->clock, tlb->clock};
    return false;
}

static void naive_invalidate(naive_tlb *tlb, uint32_t job, uint64_t buffer)
{
    for (uint32_t i = 0; i < tlb->entries; i++)
        if (tlb->at[i].job == job && tlb->at[i].page / PAGES_PER_BUFFER == buffer)
            tlb->at[i].valid = false;
}

static void compare(fixture *f, const char *policy, uint32_t entries, uint32_t ways)
{
    const char *nic = ws_arena_printf(&f->arena, "{tlb: {replacement: %s, entries: %u, ways: %u}}",
                                      policy, entries, ways);
    const ws_nic_config *config;
    naive_tlb naive = {.policy = policy, .entries = entries, .ways = ways};
    naive_tlb one_set = {.policy = "lru", .entries = entries, .ways = entries};
    ws_random random = ws_random_stream(entries, ways);
    uint32_t hits = 0;

    assert_ok(f, rig_read_config(f, (rig_options){.nic = nic}, &config));
    ws_tlb tlb = {.config = &config->tlb, .arena = &f->arena};
    for (int i = 0; i < 20000; i++) {
        uint32_t job = (uint32_t)ws_random_below(&random, 2);
        uint64_t number = ws_random_below(&random, 1 + ws_random_below(&random, 3 * entries));
        ws_page page = {job, PAGE_BITS, (number << PAGE_BITS) + ws_random_below(&random, 4096)};
        ws_translation truth = {2 * number + job, number / PAGES_PER_BUFFER, 1};

        if (ws_random_below(&random, 100) == 0) {
            ws_tlb_invalidate(&tlb, job, truth.buffer);
            naive_invalidate(&naive, job, truth.buffer);
            naive_invalidate(&one_set, job, truth.buffer);
        }

        const ws_translation *found = ws_tlb_lookup(&tlb, page);
        bool one_set_hit = naive_access(&one_set, job, number);
        assert_int_equal(found != NULL, naive_access(&naive, job, number));
        if (found) {
            assert_int_equal(found->physical, truth.physical);
            hits++;
        } else {
            assert_int_equal(ws_tlb_is_conflict(&tlb, page), ways < entries && one_set_hit);
            assert_ok(f, ws_tlb_fill(&tlb, page, truth, &f->err));
        }
    }
    assert_in_range(hits, 1000, 19000);
}

static void agrees_with_a_naive_reference(void **state)
{
    static const char *const policies[] = {"lru", "fifo", "mru"};
    static const uint32_t shapes[][2] = {{1, 1}, {2, 2}, {32, 32}, {64, 4}, {15, 5}, {16, 1}};

    for (size_t policy = 0; policy < WS_LENGTH(policies); policy++)
        for (size_t shape = 0; shape < WS_LENGTH(shapes); shape++)
            compare(*state, policies[policy], shapes[shape][0], shapes[shape][1]);
}

static json_t *loop(void **state, const char *nic, uint64_t pages, uint32_t laps)
{
    rig *r = rig_new(*state, (rig_options){.nic = nic});

    return rig_put(r, WS_IN_GPU, WS_IN_HOST, pages * 4096, laps).results;
}

static void a_loop_that_outgrows_it_misses_for_capacity(void **state)
{
    json_t *fits = loop(state, NULL, 32, 10);
    json_t *outgrows = loop(state, NULL, 33, 10);

    assert_near(number_at(fits, "tlb_hit_rate"), 0.9, 1e-9);
    assert_int_equal(number_at(outgrows, "tlb_misses.compulsory"), 33);
    assert_int_equal(number_at(outgrows, "tlb_misses.capacity"), 9 * 33);
    assert_true(number_at(loop(state, "{tlb: {replacement: random}}", 33, 10), "tlb_hit_rate") >
                0.7);
}

static void pages_that_share_a_set_conflict(void **state)
{
    rig *r = rig_new(*state, (rig_options){.nic = "{tlb: {ways: 1}}"});
    uint64_t buffer = rig_buffer(r, WS_IN_HOST, MIB).address;

    for (uint64_t i = 0; i < 10; i++) {
        ws_nic_region at = {buffer, i % 2 * 32 * 4096};

        ws_nic_put(r->nodes[0].nic, &(ws_nic_transfer){0, 1, at, at, 8, 1, i});
    }
    assert_int_equal(number_at(rig_run(r), "tlb_misses.conflict"), 8);
}

static void registration_can_preload_it(void **state)
{
    json_t *results = loop(state, "{tlb: {fill: registration}}", 8, 1);

    assert_near(number_at(results, "tlb_hit_rate"), 1, 0);
}

static uint32_t one_too_far(const void *params, const ws_tlb_view *view)
{
    (void)params;
    return view->way_count;
}

static void an_illegal_victim_names_the_policy(void **state)
{
    static const ws_tlb_replacement_policy wild = {
        {.kind = WS_TLB_REPLACEMENT_POLICY, .name = "wild"}, one_too_far};
    rig *r =
        rig_new(*state, (rig_options){.nic = "{tlb: {replacement: wild}}", .policy = &wild.base});
    ws_nic_region at = rig_start_of(rig_buffer(r, WS_IN_HOST, MIB));

    ws_nic_put(r->nodes[0].nic, &(ws_nic_transfer){0, 1, at, at, MIB, 1, 0});
    assert_fails(r->f, rig_try(r), WS_EINPUT, "'wild' chose way 32");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(agrees_with_a_naive_reference),      TEST(a_loop_that_outgrows_it_misses_for_capacity),
        TEST(pages_that_share_a_set_conflict),    TEST(registration_can_preload_it),
        TEST(an_illegal_victim_names_the_policy),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
