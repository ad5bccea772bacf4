/* Where the bytes go: random transfers against a page-table lookup of the test's own, and accesses
 * that must be refused. */
#include "nic/rig.h"

#include <stdlib.h>

#define FAST_MEMORY UINT64_C(100000000000)

/* Visits every leaf of the tree, and so shares no arithmetic with the walker under test. */
static uint64_t find_frame(const ws_page_table *table, uint32_t directory, uint32_t depth,
                           uint64_t prefix, uint64_t page)
{
    const ws_page_directory *entries = &table->directories.items[directory];
    uint64_t found = 0;

    for (uint32_t i = 0; i < entries->count && !found; i++) {
        if (depth == 1 && prefix * 512 + i == page)
            found = entries->items[i];
        if (depth > 1 && entries->items[i])
            found = find_frame(table, entries->items[i], depth - 1, prefix * 512 + i, page);
    }
    return found;
}

/* The NIC writes an entry when it first needs it. */
static const ws_space *space_with_entry(const rig *r, uint32_t node, uint64_t address)
{
    ws_nic *nic = r->nodes[node].nic;
    ws_space *space = &nic->processes[0]->space;

    for (uint32_t i = 0; i < space->registrations.count; i++) {
        const ws_registration *owner = &space->registrations.items[i];

        if (owner->registered && address - owner->buffer.address < owner->buffer.bytes)
            assert_non_null(ws_space_entry(space, r->config, nic->arena, owner, address));
    }
    return space;
}

static uint64_t physical_of(const rig *r, uint32_t node, uint64_t address)
{
    ws_memory_kind in = address >> 47 ? WS_IN_GPU : WS_IN_HOST;
    uint64_t page = in == WS_IN_GPU ? r->config->gpu.page : r->config->host.page;
    uint64_t entry = find_frame(&space_with_entry(r, node, address)->tables[in], 0,
                                page == 2 * MIB ? 3 : 4, 0, address % ws_bit(47) / page);

    assert_true(entry & WS_PTE_PRESENT);
    return (entry & WS_PTE_FRAME) * page + address % page;
}

/* Bytes touched, as steps up and down along the physical addresses. What was expected counts
 * against what happened, so the two agree exactly if the steps at each address cancel. */
typedef struct {
    uint64_t address;
    int step;
} edge;

typedef WS_VEC(edge) edges;

typedef struct {
    edges touched[RIG_NODES][WS_MEMORIES][2]; /* the last index: written, not read */
} ledger;

static void note(rig *r, edges *list, uint64_t address, uint64_t bytes, int times)
{
    assert_true(WS_VEC_PUSH(&r->f->arena, list, (edge){address, times}));
    assert_true(WS_VEC_PUSH(&r->f->arena, list, (edge){address + bytes, -times}));
}

static void expect(rig *r, ledger *book, uint32_t node, ws_nic_region region, uint64_t bytes,
                   uint32_t count, bool write)
{
    uint64_t address = region.buffer + region.offset;

    for (uint64_t run; bytes > 0; address += run, bytes -= run) {
        run = WS_MIN(bytes, 4096 - address % 4096);
        note(r, &book->touched[node][address >> 47][write], physical_of(r, node, address), run,
             -(int)count);
    }
}

static int by_address(const void *left, const void *right)
{
    const edge *a = left, *b = right;

    return (a->address > b->address) - (a->address < b->address);
}

static void check_cancels(edges *list)
{
    int level = 0;

    if (list->count)
        qsort(list->items, list->count, sizeof(edge), by_address);
    for (uint32_t i = 0; i < list->count; i++) {
        level += list->items[i].step;
        if (i + 1 == list->count || list->items[i + 1].address != list->items[i].address)
            assert_int_equal(level, 0);
    }
}

static void check_ledger(rig *r, ledger *book)
{
    for (uint32_t node = 0; node < RIG_NODES; node++) {
        for (int in = 0; in < WS_MEMORIES; in++) {
            const rig_memory *memory = &r->nodes[node].memory[in];

            for (uint32_t i = 0; i < memory->accesses.count; i++) {
                const ws_memory_access *access = &memory->accesses.items[i];

                note(r, &book->touched[node][in][access->write], access->address, access->bytes, 1);
            }
            check_cancels(&book->touched[node][in][false]);
            check_cancels(&book->touched[node][in][true]);
        }
    }
}

static void random_transfers(fixture *f, const char *nic, uint64_t seed)
{
    enum { BUFFERS = 6, BUFFER_BYTES = 3000000, TRANSFERS = 60 };
    rig *r = rig_new(f, (rig_options){.nic = nic, .jitter = 5000000, .memory_rate = FAST_MEMORY});
    ws_random random = ws_random_stream(seed, 0);
    ws_nic_buffer buffers[BUFFERS];
    ledger book = {0};
    uint64_t total = 0;

    for (int i = 0; i < BUFFERS; i++)
        buffers[i] = rig_buffer(r, i % 2 ? WS_IN_GPU : WS_IN_HOST, BUFFER_BYTES);
    for (uint64_t i = 0; i < TRANSFERS; i++) {
        uint32_t node = (uint32_t)ws_random_below(&random, RIG_NODES);
        bool get = ws_random_below(&random, 2);
        ws_nic_transfer transfer = {.cookie = i};

        transfer.peer = (uint32_t)ws_random_below(&random, RIG_NODES);
        transfer.bytes = ws_random_below(&random, ws_bit((uint32_t)ws_random_below(&random, 19)));
        transfer.count = 1 + (uint32_t)ws_random_below(&random, 3);
        for (int end = 0; end < 2; end++) {
            ws_nic_region *region = end ? &transfer.remote : &transfer.local;

            region->buffer = buffers[ws_random_below(&random, BUFFERS)].address;
            region->offset = ws_random_below(&random, BUFFER_BYTES - transfer.bytes + 1);
        }
        expect(r, &book, node, transfer.local, transfer.bytes, transfer.count, get);
        expect(r, &book, transfer.peer, transfer.remote, transfer.bytes, transfer.count, !get);
        total += transfer.bytes * transfer.count;
        (get ? ws_nic_get : ws_nic_put)(r->nodes[node].nic, &transfer);
    }
    assert_int_equal(number_at(rig_run(r), "protection_errors"), 0);
    check_ledger(r, &book);
    assert_int_equal(r->counts->unicast_delivered, total);

    uint32_t completions = 0;
    for (uint32_t node = 0; node < RIG_NODES; node++)
        completions += r->nodes[node].completions.count;
    assert_int_equal(completions, 2 * TRANSFERS);
}

static void every_byte_lands_once_at_its_physical_address(void **state)
{
    static const char *const nics[] = {
        NULL,
        "{tlb: {enabled: false}}",
        "{tlb: {entries: 4, ways: 2, replacement: random, hit_under_miss: true}, dma_engines: 3}",
        "{host: {page: 2 MiB}, tlb: {fill: registration}, pcie: {tags: 3}}",
        "{max_payload: 10000, send_buffer: 10000, receive_buffer: 10000}",
    };

    for (uint64_t seed = 0; seed < 3 * WS_LENGTH(nics); seed++)
        random_transfers(*state, nics[seed % WS_LENGTH(nics)], seed);
}

static void pages_are_scattered_and_distinct(void **state)
{
    enum { PAGES = 600 };
    rig *r = rig_new(*state, (rig_options){0});
    ws_nic_buffer buffer = rig_buffer(r, WS_IN_HOST, PAGES * 4096);
    edge frames[PAGES];

    for (uint32_t page = 0; page < PAGES; page++)
        frames[page].address = physical_of(r, 0, buffer.address + page * 4096);
    for (uint32_t page = 1; page < PAGES; page++)
        assert_int_not_equal(frames[page].address, frames[page - 1].address + 4096);
    qsort(frames, PAGES, sizeof(edge), by_address);
    for (uint32_t page = 1; page < PAGES; page++)
        assert_int_not_equal(frames[page].address, frames[page - 1].address);
}

static void a_packet_that_straddles_pages_is_translated_twice(void **state)
{
    rig *r = rig_new(*state, (rig_options){0});
    ws_nic_region at = {rig_buffer(r, WS_IN_HOST, 8192).address, 4000};

    ws_nic_put(r->nodes[0].nic, &(ws_nic_transfer){0, 1, at, at, 200, 1, 0});
    json_t *results = rig_run(r);
    assert_int_equal(number_at(results, "packets"), 1);
    assert_int_equal(number_at(results, "translation_ns.count"), 2);
}

static void accesses_outside_a_buffer_are_refused(void **state)
{
    /* Preloaded, the TLB must refuse by itself; otherwise the firmware does. */
    for (int preload = 0; preload < 2; preload++) {
        rig *r =
            rig_new(*state, (rig_options){.nic = preload ? "{tlb: {fill: registration}}" : NULL,
                                          .memory_rate = FAST_MEMORY});
        ws_nic_region small = rig_start_of(rig_buffer(r, WS_IN_HOST, 5000));
        ws_nic_region large = rig_start_of(rig_buffer(r, WS_IN_HOST, 20000));
        ws_nic_region neighbour = {small.buffer, large.buffer - small.buffer};
        const ws_nic_transfer wrong[] = {
            {0, 1, large, small, 5001, 1, 0},
            {0, 1, large, neighbour, 8, 1, 1},
            {0, 1, large, {large.buffer, UINT64_MAX}, 8, 1, 2},
            {0, 1, small, large, 20000, 3, 3},
            {1, 1, large, large, 8, 1, 4}, /* another job's address */
        };

        for (uint64_t i = 0; i < WS_LENGTH(wrong); i++) {
            ws_nic_put(r->nodes[0].nic, &wrong[i]);
            ws_nic_get(r->nodes[2].nic, &wrong[i]);
        }
        assert_int_equal(number_at(rig_run(r), "protection_errors"), 2 * 7);
        for (uint64_t i = 0; i < WS_LENGTH(wrong); i++) {
            assert_true(rig_completion(r, 1, WS_NIC_ARRIVED, i)->failed);
            assert_true(rig_completion(r, 2, WS_NIC_GOT, i)->failed);
        }
        for (uint32_t node = 0; node < RIG_NODES; node++)
            for (uint32_t i = 0; i < r->nodes[node].memory[WS_IN_HOST].accesses.count; i++)
                assert_false(r->nodes[node].memory[WS_IN_HOST].accesses.items[i].write);
    }
}

typedef struct {
    ws_nic_buffer source, target;
    uint32_t writes_before;
    ledger book;
} life_cycle;

static void put_all(rig *r, const life_cycle *life, uint32_t count, uint64_t cookie)
{
    ws_nic_put(r->nodes[0].nic,
               &(ws_nic_transfer){0, 1, rig_start_of(life->source), rig_start_of(life->target),
                                  life->target.bytes, count, cookie});
}

/* Cookies number the steps: put, deregister, put, deregister again, register, put. */
static void next_step(rig *r, uint32_t node, const ws_nic_completion *completion)
{
    life_cycle *life = r->context;
    uint64_t step = completion->cookie + 1;

    if (node != 1)
        return;
    assert_int_equal(completion->failed, step == 3 || step == 4);
    if (step == 1 || step == 3)
        ws_nic_deregister(r->nodes[1].nic, 0, life->target, step);
    if (step == 4)
        ws_nic_register(r->nodes[1].nic, 0, life->target, step);
    if (step == 2 || step == 5)
        put_all(r, life, 1, step);
    if (step == 2 || step == 5 || step == 1)
        expect(r, &life->book, 0, rig_start_of(life->source), life->target.bytes, 1, false);
    if (step == 1 || step == 5)
        expect(r, &life->book, 1, rig_start_of(life->target), life->target.bytes, 1, true);
}

static void no_stale_entry_survives_deregistration(void **state)
{
    static const char *const nics[] = {NULL, "{tlb: {invalidate: all, ways: 4}}"};

    for (size_t i = 0; i < 2 * WS_LENGTH(nics); i++) {
        rig *r = rig_new(*state, (rig_options){.nic = nics[i / 2], .memory_rate = FAST_MEMORY});
        life_cycle life = {.source = rig_buffer(r, WS_IN_HOST, 70000)};

        life.target = rig_buffer(r, i % 2 ? WS_IN_GPU : WS_IN_HOST, 70000);
        uint64_t old_frame = physical_of(r, 1, life.target.address);
        r->react = next_step;
        r->context = &life;
        put_all(r, &life, 1, 0);
        assert_int_equal(number_at(rig_run(r), "protection_errors"), 2);
        assert_int_equal(r->nodes[1].completions.count, 6);
        assert_int_not_equal(physical_of(r, 1, life.target.address), old_frame);
        check_ledger(r, &life.book);
    }
}

static void note_writes(rig *r, uint32_t node, const ws_nic_completion *completion)
{
    if (completion->event == WS_NIC_DONE)
        ((life_cycle *)r->context)->writes_before = r->nodes[node].memory[WS_IN_GPU].accesses.count;
}

static void nothing_lands_after_a_deregistration_in_mid_stream(void **state)
{
    for (uint32_t delay = 10; delay < 40; delay++) {
        fixture *f = *state;
        const char *nic = ws_arena_printf(&f->arena,
                                          "{host: {pin: %u us}, tlb: {entries: 1, "
                                          "hit_under_miss: true}}",
                                          delay);
        rig *r = rig_new(f, (rig_options){.nic = nic, .memory_rate = FAST_MEMORY});
        life_cycle life = {.source = rig_buffer(r, WS_IN_HOST, 70000)};

        life.target = rig_buffer(r, WS_IN_GPU, 70000);
        r->react = note_writes;
        r->context = &life;
        put_all(r, &life, 3, 0);
        ws_nic_deregister(r->nodes[1].nic, 0, life.target, 1);
        assert_true(number_at(rig_run(r), "protection_errors") >= 2);
        assert_true(life.writes_before > 0);
        assert_int_equal(r->nodes[1].memory[WS_IN_GPU].accesses.count, life.writes_before);
    }
}

static void registration_costs_driver_and_firmware_time(void **state)
{
    rig *r = rig_new(*state, (rig_options){0});
    ws_nic_buffer buffer;

    assert_ok(r->f, ws_nic_place(r->config, &r->layouts[0], WS_IN_HOST, MIB, WS_NOWHERE, &buffer,
                                 &r->f->err));
    ws_nic_register(r->nodes[0].nic, 0, buffer, 0);
    assert_near(number_at(rig_run(r), "task_share.registration"), 1, 0);
    assert_int_equal(rig_completion(r, 0, WS_NIC_DONE, 0)->path.end,
                     1000 * (5000 + 256 * 200 + 250 + 5 * (400 + 256 * 20) + 250));
}

static void bad_settings_and_huge_buffers_are_refused(void **state)
{
    static const char *const cases[][2] = {
        {"{tlb: {ways: 5}}", "does not divide"},
        {"{host: {page: 12 KiB}}", "power of two"},
        {"{max_payload: 64 KiB}", "cannot hold one packet"},
        {"{tlb: {replacement: lur}}", "lru"},
    };
    fixture *f = *state;
    const ws_nic_config *config;
    ws_nic_buffer buffer;

    for (size_t i = 0; i < WS_LENGTH(cases); i++)
        assert_fails(f, rig_read_config(f, (rig_options){.nic = cases[i][0]}, &config), WS_EINPUT,
                     cases[i][1]);
    assert_ok(f, rig_read_config(f, (rig_options){.preset = "nic/modern.yaml"}, &config));
    assert_fails(f,
                 ws_nic_place(config, &(ws_nic_layout){0}, WS_IN_GPU, UINT64_MAX, WS_NOWHERE,
                              &buffer, &f->err),
                 WS_EINPUT, "GPU memory");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(every_byte_lands_once_at_its_physical_address),
        TEST(pages_are_scattered_and_distinct),
        TEST(a_packet_that_straddles_pages_is_translated_twice),
        TEST(accesses_outside_a_buffer_are_refused),
        TEST(no_stale_entry_survives_deregistration),
        TEST(nothing_lands_after_a_deregistration_in_mid_stream),
        TEST(registration_costs_driver_and_firmware_time),
        TEST(bad_settings_and_huge_buffers_are_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
