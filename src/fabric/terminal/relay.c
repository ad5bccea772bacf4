/* Collectives at the endpoints. A chunk that must change nodes travels as a unicast packet, and
 * what arrives early waits in the node's memory, so that it never blocks the network. */
#include "fabric/dataflow.h"
#include "fabric/terminal/streams.h"

static void forward(ws_block *block, uint32_t node, uint32_t token)
{
    const ws_fabric *fabric = block->fabric;
    const ws_token *chunk = ws_token_at(block, token);
    uint32_t to = fabric->arcs.items[chunk->arc].to;

    if (to == WS_TERMINAL) {
        ws_stream_receive(block, token, block->cycle);
    } else if (fabric->vertices.items[to].node == node) {
        ws_relay(block, token);
    } else {
        ws_terminal_enqueue(&fabric->terminals[node],
                            (ws_worm){.flits = ws_packet_flits(block->config, chunk->bytes),
                                      .created = block->cycle,
                                      .cargo = token,
                                      .destination = (uint16_t)fabric->vertices.items[to].node,
                                      .kind = WS_CHUNK});
        ws_wheel_add(&block->wheel, block->cycle, WS_Q_TERMINALS, node);
    }
}

static void open_windows(ws_block *block, const ws_vertex_state *vertex)
{
    const ws_fabric *fabric = block->fabric;

    for (uint32_t i = 0; i < vertex->ins; i++) {
        ws_arc_state *arc = &fabric->arcs.items[fabric->graph.inputs.items[vertex->first_in + i]];

        if (arc->from == WS_TERMINAL && arc->outstanding-- == WS_ENDPOINT_WINDOW)
            ws_stream_wake(block, arc->stream);
    }
}

void ws_relay(ws_block *block, uint32_t token)
{
    ws_arc_state *input = &block->fabric->arcs.items[ws_token_at(block, token)->arc];
    ws_vertex_state *vertex = &block->fabric->vertices.items[input->to];
    uint32_t last = vertex->first_out + vertex->outs - 1;

    ws_dataflow_accept(block, input, vertex, token);
    while (ws_dataflow_is_ready(vertex)) {
        token = ws_dataflow_fire(block, vertex);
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
