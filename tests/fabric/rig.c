#include "rig.h"

#include "base/json.h"
#include "config/yaml.h"
#include "policy/registry.h"

#include <stdlib.h>

enum { SEND = 1, RELEASE };

ws_status rig_open(rig *r, const char *preset, const char *settings)
{
    fixture *f = r->f;
    ws_registry *registry = WS_NEW(&f->arena, ws_registry, 1);
    ws_node *root = parse_yaml(f, "fabric: {}");

    registry->arena = &f->arena;
    assert_ok(f, ws_registry_add_model(registry, &ws_fabric_model, &f->err));
    if (r->extra_policy)
        assert_ok(f, ws_registry_add_policy(registry, r->extra_policy, &f->err));
    if (preset)
        assert_ok(f, ws_yaml_load(&f->arena, f->inputs, preset, WS_NOWHERE, &root, &f->err));
    WS_EACH_CHILD (setting, parse_yaml(f, TEXT(f, "{%s}", settings)))
        assert_ok(f, ws_node_set(&f->arena, root, TEXT(f, "fabric.%s", setting->key),
                                 ws_node_copy(&f->arena, setting), &f->err));

    ws_catalog catalog = ws_registry_catalog(registry);
    ws_config config = {.arena = &f->arena, .root = root, .catalog = &catalog};

    WS_TRY(ws_config_check(&config, &f->err));
    WS_TRY(ws_fabric_config_read(&config, &r->config, &f->err));

    ws_time lookahead = ws_fabric_lookahead(r->config);

    r->nodes = ws_fabric_nodes(r->config);
    r->partitions = lookahead ? WS_MAX(r->partitions, 1) : 1;
    r->partition_of = WS_NEW(&f->arena, uint32_t, r->nodes);
    for (uint32_t node = 0; node < r->nodes; node++)
        r->partition_of[node] = node * r->partitions / r->nodes;
    WS_TRY(ws_engine_create(&f->arena, r->partitions, lookahead ? lookahead : WS_PS_PER_S,
                            &r->engine, &f->err));
    return ws_fabric_create(&f->arena, r->config,
                            &(ws_fabric_layout){r->engine, r->partitions, r->partition_of, r->seed},
                            &r->fabric, &f->err);
}

ws_status rig_load(rig *r, const char *workload)
{
    return ws_fabric_load_study(r->fabric, parse_yaml(r->f, workload), &r->f->err);
}

static ws_status after_window(void *context, ws_time end, bool *stop, ws_error *err)
{
    const rig *r = context;

    (void)err;
    *stop = r->stop_at && end >= r->stop_at;
    ws_fabric_after_window(r->fabric, end);
    return WS_OK;
}

static bool finished(void *context)
{
    return ws_fabric_is_drained(((const rig *)context)->fabric);
}

ws_status rig_run(rig *r)
{
    ws_error *err = &r->f->err;

    WS_TRY(ws_engine_run(r->engine, &(ws_supervisor){r, after_window, finished}, err));
    WS_TRY(ws_fabric_finish(r->fabric, err));
    r->results = ws_json_keep(&r->f->arena, json_object());
    return ws_fabric_report(r->fabric, r->results, err);
}

json_t *run_study(rig r, const char *preset, const char *settings, const char *workload)
{
    assert_ok(r.f, rig_open(&r, preset, settings));
    assert_ok(r.f, rig_load(&r, workload));
    assert_ok(r.f, rig_run(&r));
    return r.results;
}

json_t *schedule_study(rig *r, const char *preset, const char *settings, const char *workload)
{
    json_t *object = ws_json_keep(&r->f->arena, json_object());

    assert_ok(r->f, rig_open(r, preset, settings));
    assert_ok(r->f, rig_load(r, workload));
    assert_ok(r->f, ws_fabric_schedule(r->fabric, object, &r->f->err));
    return object;
}

static void handle(ws_component *component, uint32_t kind, uint64_t argument)
{
    const endpoint *self = (const endpoint *)component;

    if (kind == SEND)
        self->port.send(self->port.terminal, &self->script.items[argument]);
    else
        self->port.release(self->port.terminal, (uint32_t)argument);
}

static void deliver(ws_component *component, const ws_packet *packet, ws_time time)
{
    endpoint *self = (endpoint *)component;

    if (!WS_VEC_PUSH(ws_partition_arena(component->partition), &self->delivered,
                     (delivery){*packet, time}))
        (void)ws_fail_memory(ws_component_error(component));
    if (self->hold != WS_NEVER)
        ws_post(component, time + self->hold, RELEASE, packet->bytes);
}

static void sent(ws_component *component, const ws_packet *packet, ws_time time)
{
    endpoint *self = (endpoint *)component;

    if (!WS_VEC_PUSH(ws_partition_arena(component->partition), &self->sent,
                     (delivery){*packet, time}))
        (void)ws_fail_memory(ws_component_error(component));
}

void rig_attach(rig *r, uint64_t receive_bytes, uint32_t max_payload, ws_time hold)
{
    static const ws_component_type type = {.handle = handle};

    r->endpoints = WS_NEW(&r->f->arena, endpoint, r->nodes);
    for (uint32_t node = 0; node < r->nodes; node++) {
        endpoint *self = &r->endpoints[node];

        assert_ok(r->f, ws_component_init(&self->component, &type,
                                          ws_engine_partition(r->engine, r->partition_of[node]),
                                          WS_RANK_NIC, node, &r->f->err));
        self->hold = hold;
        self->port = ws_fabric_attach(r->fabric, node,
                                      &(ws_endpoint){.component = &self->component,
                                                     .receive_bytes = receive_bytes,
                                                     .max_payload = max_payload,
                                                     .deliver = deliver,
                                                     .sent = sent});
    }
}

void rig_send(rig *r, ws_time time, ws_packet packet)
{
    endpoint *self = &r->endpoints[packet.source];

    ws_post(&self->component, time, SEND, self->script.count);
    assert_true(WS_VEC_PUSH(&r->f->arena, &self->script, packet));
}

void rig_put(rig *r, ws_time time, uint32_t source, uint32_t destination, uint32_t bytes)
{
    rig_send(r, time,
             (ws_packet){.source = source,
                         .destination = destination,
                         .collective = WS_UNICAST,
                         .bytes = bytes,
                         .header = {r->endpoints[source].script.count}});
}

ws_status rig_plan(rig *r, ws_collective *collective, uint32_t *id)
{
    if (!collective->members) {
        uint32_t *all = WS_NEW(&r->f->arena, uint32_t, r->nodes);

        for (uint32_t node = 0; node < r->nodes; node++)
            all[node] = node;
        collective->members = all;
        collective->member_count = r->nodes;
    }
    collective->name = "step";
    return ws_fabric_plan(r->fabric, collective, id, &r->f->err);
}

void rig_contribute(rig *r, const ws_collective *collective, uint32_t id, uint32_t member,
                    ws_time time, uint32_t packet_bytes)
{
    ws_collective_role role = ws_fabric_role(r->fabric, id, member);

    for (uint64_t at = 0; role.sends && at < WS_MAX(role.send_bytes, 1); at += packet_bytes)
        rig_send(r, time,
                 (ws_packet){.source = collective->members[member],
                             .collective = id,
                             .offset = at,
                             .bytes = (uint32_t)WS_MIN(packet_bytes, role.send_bytes - at)});
}

ws_time assert_collective_delivered(rig *r, const ws_collective *collective, uint32_t id,
                                    uint32_t rounds)
{
    ws_time last = 0;

    for (uint32_t member = 0; member < collective->member_count; member++) {
        const endpoint *self = &r->endpoints[collective->members[member]];
        ws_collective_role role = ws_fabric_role(r->fabric, id, member);
        uint64_t offset = 0;
        uint32_t round = 0;

        for (uint32_t i = 0; i < self->delivered.count; i++) {
            const delivery *d = &self->delivered.items[i];

            if (d->packet.collective != id)
                continue;
            assert_int_equal(d->packet.round, round);
            assert_int_equal(d->packet.offset, offset);
            last = WS_MAX(last, d->time);
            offset += d->packet.bytes;
            if (offset == role.receive_bytes) {
                offset = 0;
                round++;
            }
        }
        assert_int_equal(offset, 0);
        assert_int_equal(round, role.receives ? rounds : 0);
        assert_int_equal(self->sent.count, self->script.count);
    }
    return last;
}

void for_each_seed(void (*check)(fixture *, uint64_t), uint64_t seeds)
{
    const char *asked = getenv("WEFTSIM_SEEDS");

    for (uint64_t seed = 0; seed < (asked ? strtoull(asked, NULL, 10) : seeds); seed++) {
        void *f;

        assert_int_equal(fixture_setup(&f), 0);
        if (asked)
            print_message("seed %llu\r", (unsigned long long)seed);
        check(f, seed);
        fixture_teardown(&f);
    }
}
