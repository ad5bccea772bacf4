/* The switches and links of a cluster, as the rest of the program sees them. A run reads the
 * configuration, creates the fabric, and then either attaches endpoints and plans their collectives
 * or loads a network study. The engine runs it; ws_fabric_finish and ws_fabric_report end it. */
#ifndef WS_FABRIC_FABRIC_H
#define WS_FABRIC_FABRIC_H

#include "config/params.h"
#include "engine/model.h"
#include "engine/packet_port.h"

typedef struct ws_fabric ws_fabric;
typedef struct ws_fabric_config ws_fabric_config;

extern const ws_model ws_fabric_model;

/* Reads the `fabric` section. One configuration serves any number of runs. */
ws_status ws_fabric_config_read(const ws_config *config, const ws_fabric_config **out,
                                ws_error *err);

/* Directions are numbered in the order of their names: 2d heads up dimension d, 2d + 1 down it. */
#define WS_FABRIC_DIRECTIONS "+x|-x|+y|-y|+z|-z"
#define WS_FABRIC_NO_NODE UINT32_MAX

uint32_t ws_fabric_nodes(const ws_fabric_config *config);

/* A dimension that `shape` leaves out has radix 1. Node id = x + radix[0] * (y + radix[1] * z). */
void ws_fabric_shape(const ws_fabric_config *config, uint32_t radix[3]);

/* WS_FABRIC_NO_NODE past the edge of a mesh. Other topologies wrap, at radix 1 to `node` itself. */
uint32_t ws_fabric_neighbor(const ws_fabric_config *config, uint32_t node, uint32_t direction);

/* The least time in which one node can affect another. It is 0 on the `ideal` topology, which must
 * run in one partition. */
ws_time ws_fabric_lookahead(const ws_fabric_config *config);

typedef struct {
    ws_engine *engine;
    uint32_t partitions;
    const uint32_t *partition_of; /* each node's; NULL puts all in partition 0 */
    uint64_t seed;
} ws_fabric_layout;

/* The fabric lives in `arena` and in the partitions' arenas. */
ws_status ws_fabric_create(ws_arena *arena, const ws_fabric_config *config,
                           const ws_fabric_layout *layout, ws_fabric **out, ws_error *err);

/* Copies `endpoint`, whose component is in the node's partition. Unicast packets between two nodes
 * may overtake each other. */
ws_packet_port ws_fabric_attach(ws_fabric *fabric, uint32_t node, const ws_endpoint *endpoint);

/* The enumerations follow the order of the names, for WS_CHOICE parameters. */
#define WS_REDUCE_OPS "sum|min|max"
#define WS_VALUE_TYPES "f32|f64|i32|i64"

typedef enum {
    WS_MULTICAST,      /* the root sends `bytes`, and every other member receives them */
    WS_REDUCE,         /* all send `bytes`, and the root receives as many */
    WS_ALLREDUCE,      /* all send and receive `bytes` */
    WS_ALLGATHER,      /* all send `bytes`, and receive every other member's */
    WS_REDUCE_SCATTER, /* all send `bytes`, and receive their own share of the result */
    WS_ALLTOALL,       /* `bytes` is split over the members; a member's own share stays with it */
    WS_BARRIER,        /* all send and receive one empty packet */
} ws_collective_kind;

typedef enum { WS_SUM, WS_MINIMUM, WS_MAXIMUM } ws_reduce_op;
typedef enum { WS_F32, WS_F64, WS_I32, WS_I64 } ws_value_type;

typedef struct {
    const char *name; /* for messages and exported tables; must outlive the fabric */
    ws_loc loc;
    ws_collective_kind kind;
    const uint32_t *members; /* distinct node ids; copied */
    uint32_t member_count;   /* at least 1 */
    uint32_t root;           /* of a multicast or a reduce: the node id of a member */
    uint64_t bytes;          /* what each node contributes; may be 0 */
    ws_reduce_op op;
    ws_value_type type;
} ws_collective;

/* A member's part in one round. If it `sends`, its endpoint sends packets that add up to
 * `send_bytes`, and if it `receives`, it is delivered packets, in order, that add up to
 * `receive_bytes`. Either way 0 bytes travel as one empty packet. */
typedef struct {
    bool sends, receives;
    uint64_t send_bytes, receive_bytes;
} ws_collective_role;

/* Builds and verifies a collective's schedule, before the run. Each takes room in the switches'
 * tables, so plan a step once and use it for as many rounds as it repeats. */
ws_status ws_fabric_plan(ws_fabric *fabric, const ws_collective *collective, uint32_t *id,
                         ws_error *err);

/* `member` is an index into the collective's `members`. */
ws_collective_role ws_fabric_role(const ws_fabric *fabric, uint32_t id, uint32_t member);

/* The tables of the workload sections `traffic` and `batch`, for `weftsim params`. */
extern const ws_schema ws_traffic_schema, ws_batch_schema;

/* Sets up the `traffic` or the `batch` section of a workload's root, in place of endpoints. */
ws_status ws_fabric_load_study(ws_fabric *fabric, const ws_node *workload, ws_error *err);

/* In a study, call this from the supervisor's `after_window`. The run then ends by itself. */
void ws_fabric_after_window(ws_fabric *fabric, ws_time end);

/* For the supervisor's `finished`: whether all that was sent has been delivered. */
bool ws_fabric_is_drained(const ws_fabric *fabric);

/* When the last flit reached a terminal: a study's `time_ns`. */
ws_time ws_fabric_end_time(const ws_fabric *fabric);

/* After the run: checks that no flit, credit or result was lost or duplicated; values were checked
 * as they arrived. A run that was stopped with packets under way passes if all are accounted for.
 */
ws_status ws_fabric_finish(ws_fabric *fabric, ws_error *err);

/* After ws_fabric_finish: fills the results' `fabric` object. */
ws_status ws_fabric_report(const ws_fabric *fabric, json_t *object, ws_error *err);

/* In place of a run, for what has been planned or loaded: adds `cycles`, `lower_bound_cycles`,
 * `verified`, `max_table_entries`, `table_capacity`, `tables` and `collectives[]` to `object`. */
ws_status ws_fabric_schedule(const ws_fabric *fabric, json_t *object, ws_error *err);

/* Writes each switch's tables, as JSON and as $readmemh files, into a folder that exists. */
ws_status ws_fabric_export_tables(const ws_fabric *fabric, const char *folder, ws_error *err);

#endif
