#include "cluster/critical_path.h"

#define PART(field, doc)                                                                           \
    {                                                                                              \
#field "_ns", WS_STAT_FIELD(ws_breakdown, field), "ns", doc                                \
    }

static const ws_stat breakdown_stats[] = {
    PART(kernel, "Kernels running."),
    PART(gpu_wait, "Kernels submitted but not yet begun."),
    PART(compute, "The host computing."),
    PART(translation, "The NIC translating addresses."),
    PART(pcie, "The host interface: posting, DMA, copies and registration."),
    PART(links, "Messages in the fabric."),
    PART(queueing, "Messages waiting behind other work in a NIC."),
    PART(peers, "Waiting for other nodes to reach a send, a put or a collective."),
};

const ws_stat_table ws_breakdown_stats = WS_STAT_TABLE("jobs[].critical_path", breakdown_stats);

ws_time ws_breakdown_total(const ws_breakdown *breakdown)
{
    return breakdown->kernel + breakdown->gpu_wait + breakdown->compute + breakdown->translation +
           breakdown->pcie + breakdown->links + breakdown->queueing + breakdown->peers;
}

const char *ws_breakdown_largest(const ws_breakdown *breakdown)
{
    const struct {
        const char *name;
        ws_time time;
    } parts[] = {{NULL, 0},
                 {"kernel", breakdown->kernel},
                 {"gpu_wait", breakdown->gpu_wait},
                 {"compute", breakdown->compute},
                 {"translation", breakdown->translation},
                 {"pcie", breakdown->pcie},
                 {"links", breakdown->links},
                 {"queueing", breakdown->queueing},
                 {"peers", breakdown->peers}};
    size_t largest = 0;

    for (size_t i = 1; i < WS_LENGTH(parts); i++) {
        if (parts[i].time > parts[largest].time)
            largest = i;
    }
    return parts[largest].name;
}

/* The part of the path that lies after `since`. Rounding the running sum loses no picosecond. */
static ws_path clip(const ws_path *path, ws_time since)
{
    ws_path clipped = ws_path_at(since);
    ws_u128 before = 0;

    for (ws_path_part part = 0; part < WS_PATH_PARTS; part++) {
        before += path->parts[part];
        ws_path_extend(&clipped, part,
                       since + (ws_time)(before * (path->end - since) / (path->end - path->start)));
    }
    return clipped;
}

void ws_breakdown_add_path(ws_breakdown *breakdown, const ws_path *path, ws_time since,
                           ws_time ready)
{
    ws_path own = path->start < since ? clip(path, since) : *path;
    ws_time waited = ready > own.start ? ready - own.start : 0;
    ws_time on_links = WS_MIN(waited, own.parts[WS_PATH_LINKS]);
    ws_time in_queues = WS_MIN(waited - on_links, own.parts[WS_PATH_QUEUEING]);

    breakdown->peers += own.start - since + on_links + in_queues;
    breakdown->translation += own.parts[WS_PATH_TRANSLATION];
    breakdown->pcie += own.parts[WS_PATH_PCIE];
    breakdown->links += own.parts[WS_PATH_LINKS] - on_links;
    breakdown->queueing += own.parts[WS_PATH_QUEUEING] - in_queues;
}
