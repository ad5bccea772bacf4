/* The NIC as a component: its life, its events, and the services that its stages share. */
#include "engine/recorder.h"
#include "nic/state.h"

#include <inttypes.h>

/* Keeps the TLBs' random streams apart from the other streams of the same nodes. */
#define TLB_STREAMS (UINT64_C(0x746c62) << 32)

ws_process *ws_nic_process(ws_nic *nic, uint32_t job)
{
    ws_process **process = &nic->processes[job];

    WS_ASSERT(job < nic->setup.job_count);
    if (!*process) {
        *process = WS_NEW(nic->arena, ws_process, 1);
        if (ws_check_memory(&nic->component, *process != NULL))
            (*process)->flow = (ws_flow){.lane = &nic->unicast, .collective = WS_UNICAST};
    }
    return *process;
}

bool ws_nic_remember(ws_nic *nic, ws_map *map, uint64_t key, void *record)
{
    uint32_t slot = ws_pool_take(&nic->mapped, nic->arena, ws_component_error(&nic->component));

    if (!slot)
        return false;
    *(void **)ws_pool_at(&nic->mapped, slot) = record;
    return ws_check_memory(&nic->component, ws_map_put(nic->arena, map, key, slot));
}

void *ws_nic_recall(const ws_nic *nic, const ws_map *map, uint64_t key)
{
    uint32_t slot = ws_map_get(map, key);

    return slot == WS_ABSENT ? NULL : *(void **)ws_pool_at(&nic->mapped, slot);
}

void ws_nic_forget(ws_nic *nic, ws_map *map, uint64_t key)
{
    ws_pool_give(&nic->mapped, ws_map_get(map, key));
    ws_map_remove(map, key);
}

ws_time ws_nic_run_task(ws_nic *nic, ws_task task, uint64_t cycles, ws_path *path)
{
    static const char *const names[WS_TASKS] = {"search",   "walk",    "DMA set-up",  "completion",
                                                "GPU read", "request", "registration"};
    ws_recorder *recorder = ws_recorder_of(&nic->component);
    ws_nic_counts *counts = nic->setup.counts;
    ws_time length = ws_clock_time(nic->config->clock, cycles);
    ws_time end = ws_server_book(&nic->processor, WS_MAX(path->end, ws_nic_now(nic)), length);

    ws_path_extend(path, WS_PATH_QUEUEING, end - length);
    ws_path_extend(path, task <= WS_TASK_DMA_SETUP ? WS_PATH_TRANSLATION : WS_PATH_PCIE, end);
    if (recorder)
        recorder->span(recorder, (ws_place){nic->setup.node, NULL, "NIC processor"}, names[task],
                       end - length, end);
    nic->processor_busy += length;
    counts->task_time[task] += length;
    counts->processor_busy = WS_MAX(counts->processor_busy, nic->processor_busy);
    counts->booked_until = WS_MAX(counts->booked_until, end);
    return length;
}

void ws_nic_complete(ws_nic *nic, ws_stock *stock, void *record, ws_nic_completion completion)
{
    WS_ASSERT(completion.path.end == ws_nic_now(nic));
    ws_nic_give(stock, record);
    nic->setup.complete(nic->setup.host, &completion);
}

#define HANDLE(kind, handler)                                                                      \
    case kind:                                                                                     \
        handler(nic, ws_handle_record(argument));                                                  \
        break;

static void handle(ws_component *self, uint32_t kind, uint64_t argument)
{
    ws_nic *nic = (ws_nic *)self;

    switch ((ws_nic_event_kind)kind) {
        WS_NIC_EVENTS(HANDLE)
    case WS_ON_ALARM:
        ws_transmit_pump(nic);
        break;
    }
}

static void describe_wait(const ws_component *self, ws_error *err)
{
    const ws_nic *nic = (const ws_nic *)self;

    if (nic->unicast.offered.first)
        ws_error_append(err, "\n  node %" PRIu32 ": the NIC waits for the fabric to take a packet",
                        nic->setup.node);
}

static const ws_component_type nic_type = {.handle = handle, .describe_wait = describe_wait};

ws_status ws_nic_create(const ws_nic_config *config, ws_partition *partition,
                        const ws_nic_setup *setup, ws_nic **out, ws_error *err)
{
    ws_arena *arena = ws_partition_arena(partition);
    ws_nic *nic = WS_NEW(arena, ws_nic, 1);
    ws_process **processes = WS_NEW(arena, ws_process *, WS_MAX(setup->job_count, 1));

    if (!nic || !processes)
        return ws_fail_memory(err);
    *nic = (ws_nic){
        .config = config,
        .arena = arena,
        .setup = *setup,
        .processes = processes,
        .answers = {.lane = &nic->unicast, .collective = WS_UNICAST},
        .mapped.size = sizeof(void *),
        .matcher = {.arena = arena, .matched = ws_message_matched, .context = nic},
        .tlb = {.config = &config->tlb,
                .arena = arena,
                .random = ws_random_stream(setup->seed, TLB_STREAMS + setup->node)},
    };
    WS_TRY(ws_component_init(&nic->component, &nic_type, partition, WS_RANK_NIC, setup->node, err));
    setup->counts->nics++;
    *out = nic;
    return WS_OK;
}

ws_endpoint ws_nic_endpoint(ws_nic *nic)
{
    return (ws_endpoint){
        .component = &nic->component,
        .receive_bytes = nic->config->receive_buffer,
        .max_payload = nic->config->max_payload,
        .deliver = ws_receive_deliver,
        .sent = ws_transmit_sent,
    };
}

void ws_nic_attach(ws_nic *nic, ws_packet_port port)
{
    nic->port = port;
}

ws_status ws_nic_finish(const ws_nic *nic, ws_error *err)
{
    if (!nic->parcels.live && !nic->dmas.live && !nic->copies.live && !nic->flows.first &&
        !nic->unicast.bytes && !nic->received_bytes && !nic->tags_used)
        return WS_OK;
    return ws_fail(err, WS_EINTERNAL, WS_NOWHERE,
                   "node %" PRIu32 ": the NIC ended with %" PRIu32 " packets, %" PRIu32
                   " DMAs and %" PRIu32 " copies inside",
                   nic->setup.node, nic->parcels.live, nic->dmas.live, nic->copies.live);
}
