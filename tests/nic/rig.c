#include "nic/rig.h"

#include "base/json.h"
#include "config/yaml.h"

enum { FLIGHT_PS = 200000, LEFT = 1, ARRIVED, TRY_AGAIN };

static void deliver(rig_node *to, const ws_packet *packet)
{
    rig *r = to->rig;
    ws_time jitter = r->options.jitter ? ws_random_below(&r->random, r->options.jitter) : 0;
    ws_time end = ws_server_book(&to->ejection, ws_now(&to->component),
                                 ws_rate_time(r->options.wire_rate, packet->bytes));

    to->held += packet->bytes;
    assert_true(WS_VEC_PUSH(&r->f->arena, &r->in_flight, *packet));
    ws_post(&to->component, end + FLIGHT_PS + jitter, ARRIVED, r->in_flight.count - 1);
}

static void contribute(rig *r, const ws_packet *packet)
{
    r->contributed += WS_MAX(packet->bytes, 1);
    if (r->contributed < r->round_bytes)
        return;
    r->contributed = 0;
    for (uint32_t node = 0; node < RIG_NODES; node++) {
        ws_packet result = {.collective = packet->collective, .round = r->round};

        do {
            result.bytes = (uint32_t)WS_MIN(r->result_bytes - result.offset, 1000);
            deliver(&r->nodes[node], &result);
            result.offset += result.bytes;
        } while (result.offset < r->result_bytes);
    }
    r->round++;
}

static void try_to_send(rig_node *node)
{
    if (node->sending || !node->unsent.count)
        return;

    rig *r = node->rig;
    const ws_packet *packet = &WS_RING_FRONT(&node->unsent);
    ws_time end = ws_now(&node->component) + ws_rate_time(r->options.wire_rate, packet->bytes);
    if (packet->collective == WS_UNICAST) {
        rig_node *to = &r->nodes[packet->destination];

        if (to->held && to->held + packet->bytes > to->endpoint.receive_bytes)
            return;
        deliver(to, packet);
    } else {
        contribute(r, packet);
    }
    node->sending = true;
    node->endpoint.sent(node->endpoint.component, packet, end);
    ws_post(&node->component, end, LEFT, 0);
}

static void handle(ws_component *self, uint32_t kind, uint64_t argument)
{
    rig_node *node = (rig_node *)self;

    if (kind == ARRIVED)
        node->endpoint.deliver(node->endpoint.component, &node->rig->in_flight.items[argument],
                               ws_now(self));
    if (kind == LEFT) {
        WS_RING_POP(&node->unsent);
        node->sending = false;
    }
    try_to_send(node);
}

static void send(void *terminal, const ws_packet *packet)
{
    rig_node *node = terminal;

    assert_true(WS_RING_PUSH(&node->rig->f->arena, &node->unsent, *packet));
    ws_post(&node->component, ws_now(&node->component), TRY_AGAIN, 0);
}

static void release(void *terminal, uint32_t bytes)
{
    rig_node *node = terminal;

    assert_true(node->held >= bytes);
    node->held -= bytes;
    for (uint32_t i = 0; i < RIG_NODES; i++)
        ws_post(&node->rig->nodes[i].component, ws_now(&node->component), TRY_AGAIN, 0);
}

static void complete(ws_component *host, const ws_nic_completion *completion)
{
    rig_node *node = (rig_node *)host;
    rig *r = node->rig;
    ws_time sum = 0;

    for (int part = 0; part < WS_PATH_PARTS; part++)
        sum += completion->path.parts[part];
    assert_int_equal(completion->path.end, ws_now(host));
    assert_int_equal(sum, completion->path.end - completion->path.start);
    assert_true(WS_VEC_PUSH(&r->f->arena, &node->completions, *completion));
    if (r->react)
        r->react(r, (uint32_t)(node - r->nodes), completion);
}

static void access_memory(ws_component *self, const ws_memory_access *access)
{
    rig_memory *memory = (rig_memory *)self;
    ws_time length = ws_rate_time(memory->rig->options.memory_rate, access->bytes);

    assert_true(WS_VEC_PUSH(&memory->rig->f->arena, &memory->accesses, *access));
    ws_notify(access->done, ws_server_book(&memory->port, ws_now(self), length));
}

static const ws_component_type node_type = {.handle = handle};

static void add_node(rig *r, uint32_t index)
{
    fixture *f = r->f;
    rig_node *node = &r->nodes[index];
    ws_partition *partition = ws_engine_partition(r->engine, 0);
    ws_nic_setup setup = {.node = index,
                          .job_count = RIG_JOBS,
                          .counts = r->counts,
                          .host = &node->component,
                          .complete = complete};

    node->rig = r;
    assert_ok(f, ws_component_init(&node->component, &node_type, partition, WS_RANK_HOST, index,
                                   &f->err));
    for (uint32_t in = 0; in < WS_MEMORIES && r->options.memory_rate; in++) {
        node->memory[in].rig = r;
        assert_ok(f, ws_component_init(&node->memory[in].component, &node_type, partition,
                                       WS_RANK_GPU, WS_MEMORIES * index + in, &f->err));
        setup.memory[in] = (ws_memory_port){&node->memory[in].component, access_memory};
    }
    assert_ok(f, ws_nic_create(r->config, partition, &setup, &node->nic, &f->err));
    node->endpoint = ws_nic_endpoint(node->nic);
    ws_nic_attach(node->nic, (ws_packet_port){node, send, release});
}

ws_status rig_read_config(fixture *f, rig_options options, const ws_nic_config **out)
{
    const ws_policy *policies[8] = {options.policy};
    ws_catalog catalog = {ws_nic_model.schemas, 0, policies, options.policy != NULL};
    ws_node *root;

    while (catalog.schemas[catalog.schema_count])
        catalog.schema_count++;
    for (const ws_policy *const *policy = ws_nic_model.policies; *policy; policy++)
        policies[catalog.policy_count++] = *policy;
    assert_ok(f, ws_yaml_load(&f->arena, f->inputs,
                              options.preset ? options.preset : "nic/apenet.yaml", WS_NOWHERE,
                              &root, &f->err));
    if (options.nic)
        assert_ok(f, ws_yaml_set(&f->arena, root, "nic", options.nic, &f->err));

    ws_config config = {&f->arena, root, &catalog, NULL};
    WS_TRY(ws_config_check(&config, &f->err));
    return ws_nic_config_read(&config, out, &f->err);
}

rig *rig_new(fixture *f, rig_options options)
{
    rig *r = WS_NEW(&f->arena, rig, 1);

    options.wire_rate = options.wire_rate ? options.wire_rate : 2800000000;
    *r = (rig){.f = f, .options = options, .counts = ws_nic_counts_new(&f->arena, RIG_JOBS)};
    assert_ok(f, rig_read_config(f, options, &r->config));
    assert_ok(f, ws_engine_create(&f->arena, 1, 1000 * MICROSECOND, &r->engine, &f->err));
    for (uint32_t node = 0; node < RIG_NODES; node++)
        add_node(r, node);
    return r;
}

ws_nic_buffer rig_buffer(rig *r, ws_memory_kind in, uint64_t bytes)
{
    ws_nic_buffer buffer;

    assert_ok(r->f,
              ws_nic_place(r->config, &r->layouts[0], in, bytes, WS_NOWHERE, &buffer, &r->f->err));
    for (uint32_t node = 0; node < RIG_NODES; node++)
        assert_ok(r->f, ws_nic_preregister(r->nodes[node].nic, 0, buffer, &r->f->err));
    return buffer;
}

static bool always(void *context)
{
    (void)context;
    return true;
}

ws_status rig_try(rig *r)
{
    WS_TRY(ws_engine_run(r->engine, &(ws_supervisor){.finished = always}, &r->f->err));
    for (uint32_t node = 0; node < RIG_NODES; node++)
        WS_TRY(ws_nic_finish(r->nodes[node].nic, &r->f->err));
    return ws_nic_counts_check(r->counts, &r->f->err);
}

json_t *rig_run(rig *r)
{
    json_t *results = ws_json_keep(&r->f->arena, json_object());

    assert_ok(r->f, rig_try(r));
    assert_ok(r->f, ws_nic_report(r->counts, ws_now(&r->nodes[0].component), results, &r->f->err));
    return results;
}

const ws_nic_completion *rig_completion(const rig *r, uint32_t node, ws_nic_event event,
                                        uint64_t cookie)
{
    const ws_nic_completion *found = NULL;

    for (uint32_t i = 0; i < r->nodes[node].completions.count; i++) {
        const ws_nic_completion *completion = &r->nodes[node].completions.items[i];

        if (completion->event == event && completion->cookie == cookie) {
            assert_null(found);
            found = completion;
        }
    }
    assert_non_null(found);
    return found;
}

rig_stream rig_put(rig *r, ws_memory_kind from, ws_memory_kind into, uint64_t bytes, uint32_t count)
{
    ws_nic_region remote = rig_start_of(rig_buffer(r, into, bytes));
    ws_nic_region local = rig_start_of(rig_buffer(r, from, bytes));
    rig_stream stream;

    ws_nic_put(r->nodes[0].nic, &(ws_nic_transfer){0, 1, local, remote, bytes, count, 7});
    stream.results = rig_run(r);
    assert_false(rig_completion(r, 0, WS_NIC_SENT, 7)->failed);
    stream.path = rig_completion(r, 1, WS_NIC_ARRIVED, 7)->path;
    stream.bytes_per_s = (double)bytes * count * 1e12 / (double)stream.path.end;
    return stream;
}
