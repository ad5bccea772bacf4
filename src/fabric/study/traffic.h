/* Synthetic unicast traffic, measured as BookSim measures it. A source's queue is unbounded but
 * takes no memory: each packet's creation time is drawn when the one before has left. */
#ifndef WS_FABRIC_STUDY_TRAFFIC_H
#define WS_FABRIC_STUDY_TRAFFIC_H

#include "fabric/terminal/terminal.h"

typedef struct ws_traffic ws_traffic;

ws_status ws_traffic_load(ws_fabric *fabric, const ws_node *section, ws_error *err);

/* For a terminal with nothing to send: queues its next packet, or wakes it when there is one. */
void ws_traffic_generate(ws_terminal *terminal);

typedef struct {
    double offered_load;
    uint64_t unsent; /* packets that should have been measured, but never left their source */
    bool saturated;
} ws_traffic_outcome;

ws_traffic_outcome ws_traffic_conclude(const ws_fabric *fabric);

#endif
