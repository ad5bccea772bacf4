/* Collectives at the endpoints. A chunk that must change nodes travels as a unicast packet, and
 * what arrives early waits in the node's memory, so that it never blocks the network. */
#include "fabric/dataflow.h"
#include "fabric/terminal/streams.h"

static void forward(ws_block *block, uint32_t node, uint32_t token)
{
    const ws_graph *graph = &block->fabric->graph;
    const ws_token *chunk = ws_token_at(block, token);
    uint32_t to = graph->arcs.items[chunk->arc].to;

    if (to == WS_TERMINAL) {
        ws_stream_receive(block, token, block->cycle);
    } else if (graph->vertices.items[to].node == node) {
        ws_relay(block, token);
    } else {
        ws_terminal_enqueue(&block->fabric->terminals[node],
                            (ws_worm){.flits = ws_packet_flits(block->config, chunk->bytes),
                                      .created = block->cycle,
                                      .cargo = token,
                                      .destination = (uint16_t)graph->vertices.items[to].node,
                                      .kind = WS_CHUNK});
        ws_wheel_add(&block->wheel, block->cycle, WS_Q_TERMINALS, node);
    }
}

static void open_windows(ws_block *block, const ws_vertex *vertex)
{
    const ws_graph *graph = &block->fabric->graph;

    for (uint32_t i = 0; i < vertex->ins; i++) {
        uint32_t arc = graph->inputs.items[vertex->first_in + i];
        ws_arc_state *state = &block->fabric->arcs.items[arc];

        if (graph->arcs.items[arc].from == WS_TERMINAL &&
            state->outstanding-- == WS_ENDPOINT_WINDOW)
            ws_stream_wake(block, state->stream);
    }
}

void ws_relay(ws_block *block, uint32_t token)
{
    const ws_graph *graph = &block->fabric->graph;
    uint32_t v = graph->arcs.items[ws_token_at(block, token)->arc].to;
    const ws_vertex *vertex = &graph->vertices.items[v];
    uint32_t last = vertex->first_out + vertex->outs - 1;

    ws_dataflow_accept(block, token);
    while ((token = ws_dataflow_fire(block, v))) {
        open_windows(block, vertex);
        for (uint32_t arc = vertex->first_out; arc < last; arc++) {
            uint32_t copy = ws_dataflow_copy(block, token, arc);

            if (!copy)
                return;
            forward(block, vertex->node, copy);
        }
        ws_token_at(block, token)->arc = last;
        forward(block, vertex->node, token);
    }
}
