/* A fabric on an engine of its own, with plain endpoints that note what they are given. */
#ifndef WS_TESTS_FABRIC_RIG_H
#define WS_TESTS_FABRIC_RIG_H

#include "base/vec.h"
#include "fabric/fabric.h"
#include "support/support.h"

typedef struct {
    ws_packet packet;
    ws_time time;
} delivery;

typedef struct {
    ws_component component;
    ws_packet_port port;
    ws_time hold; /* how long a packet keeps its room; WS_NEVER for ever */
    WS_VEC(ws_packet) script;
    WS_VEC(delivery) delivered, sent;
} endpoint;

typedef struct {
    fixture *f;
    const ws_policy *extra_policy; /* optional; these four are set before rig_open */
    uint32_t partitions;
    uint64_t seed;
    ws_time stop_at;
    const ws_fabric_config *config;
    ws_engine *engine;
    ws_fabric *fabric;
    uint32_t nodes, *partition_of;
    endpoint *endpoints;
    json_t *results; /* the `fabric` object */
} rig;

/* Text that lasts as long as the fixture. */
#define TEXT(f, ...) ws_arena_printf(&(f)->arena, __VA_ARGS__)

/* `settings` are `path: value, ...` within `fabric`, laid over the preset, if one is named. */
ws_status rig_open(rig *r, const char *preset, const char *settings);
ws_status rig_load(rig *r, const char *workload);

/* Runs to the end, checks conservation, and fills `results`. */
ws_status rig_run(rig *r);

/* All three, which must succeed. */
json_t *run_study(rig r, const char *preset, const char *settings, const char *workload);

/* The same with ws_fabric_schedule in place of the run. */
json_t *schedule_study(rig *r, const char *preset, const char *settings, const char *workload);

void rig_attach(rig *r, uint64_t receive_bytes, uint32_t max_payload, ws_time hold);
void rig_send(rig *r, ws_time time, ws_packet packet);
void rig_put(rig *r, ws_time time, uint32_t source, uint32_t destination, uint32_t bytes);

/* Without members, it is planned for all the nodes. */
ws_status rig_plan(rig *r, ws_collective *collective, uint32_t *id);

/* Has a member send one round's contribution, if it has one, in packets of `packet_bytes`. */
void rig_contribute(rig *r, const ws_collective *collective, uint32_t id, uint32_t member,
                    ws_time time, uint32_t packet_bytes);

/* Each member was delivered, in order, what its role says for so many rounds. Returns the time of
 * the last delivery. */
ws_time assert_collective_delivered(rig *r, const ws_collective *collective, uint32_t id,
                                    uint32_t rounds);

/* Gives each seed a fixture of its own. Setting WEFTSIM_SEEDS asks for another number of them. */
void for_each_seed(void (*check)(fixture *, uint64_t), uint64_t seeds);

#endif
