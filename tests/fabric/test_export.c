/* Loads the exported $readmemh files into a model of the switches that knows only their documented
 * format, and sends flits through it. */
#include "rig.h"
#include "support/end_to_end.h"

#include <stdlib.h>
#include <string.h>

enum { NODES = 12, PORTS = 7, TERMINAL = 6, ENTRIES = 64, ACTION_DIGITS = 10 };
enum { ROUTING, MULTICAST, REDUCTION, TABLES };

typedef struct {
    const char *words[TABLES][PORTS * ENTRIES];
    uint32_t arrived[PORTS * ENTRIES], sources[PORTS * ENTRIES]; /* of each reduction entry */
    uint32_t results[ENTRIES];                                   /* the sources in each */
    json_t *json;
} device;

typedef struct {
    rig r;
    device switches[NODES];
} machine;

static uint32_t digits(const char *word, size_t first, size_t count)
{
    char part[ACTION_DIGITS] = {0};

    return (uint32_t)strtoul(memcpy(part, word + first, count), NULL, 16);
}

static void load(machine *m, uint32_t node)
{
    static const char *const names[] = {"routing", "multicast", "reduction"};
    static const size_t widths[] = {ACTION_DIGITS, PORTS * ACTION_DIGITS, 4 + ACTION_DIGITS};
    static const char *const ports[] = {"+x", "-x", "+y", "-y", "+z", "-z", "terminal"};
    fixture *f = m->r.f;
    device *d = &m->switches[node];

    d->json = parse_json(f, file_text(f, scratch_path(f, TEXT(f, "switch%u.json", node))));
    for (size_t table = 0; table < TABLES; table++) {
        const char *at =
            file_text(f, scratch_path(f, TEXT(f, "switch%u.%s.hex", node, names[table])));
        size_t in_json = 0, in_hex = 0;

        for (char *word; (at = strchr(at, '@')); at = word, in_hex++) {
            size_t address = strtoul(at + 1, &word, 16);

            assert_in_range(address, 0, PORTS * ENTRIES - 1);
            assert_int_equal(strspn(word + 1, "0123456789abcdef"), widths[table]);
            d->words[table][address] = word + 1;
        }
        for (size_t port = 0; port < PORTS; port++)
            in_json +=
                json_array_size(json_object_get(json_at(d->json, names[table]), ports[port]));
        assert_int_equal(in_hex, in_json);
    }
}

static void act(machine *m, uint32_t node, uint32_t in_port, const char *action, uint32_t sources)
{
    device *d = &m->switches[node];
    uint32_t kind = digits(action, 0, 1), port = digits(action, 1, 1), index = digits(action, 4, 6);
    uint32_t address = port * ENTRIES + index;

    if (kind == 1 && port == TERMINAL) {
        assert_int_equal(d->results[index], 0);
        d->results[index] = sources;
    } else if (kind == 1) {
        uint32_t next = ws_fabric_neighbor(m->r.config, node, port);

        act(m, next, port ^ 1, m->switches[next].words[ROUTING][(port ^ 1) * ENTRIES + index],
            sources);
    } else if (kind == 2) {
        for (size_t copy = 0; copy < PORTS; copy++)
            act(m, node, in_port, d->words[MULTICAST][address] + copy * ACTION_DIGITS, sources);
    } else if (kind == 3) {
        d->arrived[address] |= 1U << in_port;
        d->sources[address] += sources;
        if (d->arrived[address] == digits(d->words[REDUCTION][address], 0, 2))
            act(m, node, in_port, d->words[REDUCTION][address] + 4, d->sources[address]);
    }
}

/* Each node injects its own bit on each of its trees. */
static machine *run_tables(fixture *f, ws_collective_kind kind)
{
    machine *m = WS_NEW(&f->arena, machine, 1);
    uint32_t id;

    m->r.f = f;
    assert_ok(f, rig_open(&m->r, "novo-g.yaml",
                          "shape: [3, 2, 2], tables: {routing: 64, multicast: 64, reduction: 64}"));
    assert_ok(f, rig_plan(&m->r, &(ws_collective){.kind = kind, .bytes = 16}, &id));
    assert_ok(f, ws_fabric_export_tables(m->r.fabric, f->folder, &f->err));
    for (uint32_t node = 0; node < NODES; node++)
        load(m, node);
    for (uint32_t node = 0; node < NODES; node++)
        for (size_t i = 0; i < json_array_size(json_at(m->switches[node].json, "injects")); i++)
            act(m, node, TERMINAL, m->switches[node].words[ROUTING][TERMINAL * ENTRIES + i],
                1U << node);
    return m;
}

static void the_tables_carry_out_their_collective(void **state)
{
    static const ws_collective_kind kinds[] = {WS_ALLREDUCE, WS_REDUCE_SCATTER, WS_ALLGATHER,
                                               WS_ALLTOALL};

    for (size_t k = 0; k < WS_LENGTH(kinds); k++) {
        const machine *m = run_tables(*state, kinds[k]);
        bool combines = k < 2;

        for (uint32_t node = 0; node < NODES; node++) {
            const device *d = &m->switches[node];
            uint32_t sum = 0;

            assert_int_equal(json_array_size(json_at(d->json, "results")),
                             combines ? 1 : NODES - 1);
            for (size_t i = 0; i < ENTRIES; i++)
                sum += d->results[i];
            assert_int_equal(sum, (1U << NODES) - 1 - (combines ? 0 : 1U << node));
        }
    }
}

static void an_unwritable_folder_is_an_error(void **state)
{
    fixture *f = *state;

    assert_fails(f,
                 ws_fabric_export_tables(run_tables(f, WS_BARRIER)->r.fabric,
                                         scratch_path(f, "absent"), &f->err),
                 WS_EIO, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(the_tables_carry_out_their_collective),
                                       TEST(an_unwritable_folder_is_an_error)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
