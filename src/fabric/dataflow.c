#include "fabric/dataflow.h"

#include "fabric/values.h"

/* Also counts the input as present if the token behind is the vertex's next. */
WS_INLINE uint32_t take_first(const ws_block *block, ws_vertex_state *vertex, ws_arc_state *arc)
{
    ws_token *last = ws_token_at(block, arc->waiting);
    uint32_t first = last->next;

    if (first == arc->waiting) {
        arc->waiting = 0;
    } else {
        last->next = ws_token_at(block, first)->next;
        if (ws_token_at(block, last->next)->sequence == vertex->sequence)
            vertex->present++;
    }
    return first;
}

uint32_t ws_dataflow_fire(ws_block *block, ws_vertex_state *vertex)
{
    const ws_graph *graph = &block->fabric->graph;
    const ws_tree *tree = &graph->trees.items[vertex->tree];
    const uint32_t *inputs = graph->inputs.items + vertex->first_in;
    ws_arc_state *arcs = block->fabric->arcs.items;

    if ((uint32_t)vertex->sequence + 1 == tree->chunks)
        vertex->sequence |= UINT32_MAX;
    vertex->sequence++;
    vertex->present = 0;

    uint32_t token = take_first(block, vertex, &arcs[inputs[0]]);
    ws_token *result = ws_token_at(block, token);

    for (uint32_t i = 1, ins = vertex->ins; i < ins; i++) {
        uint32_t other = take_first(block, vertex, &arcs[inputs[i]]);
        const ws_token *operand = ws_token_at(block, other);

        result->created = WS_MIN(result->created, operand->created);
        result->injected = WS_MIN(result->injected, operand->injected);
        ws_values_combine(&graph->plans.items[tree->plan].demand, result->data, operand->data,
                          result->bytes);
        ws_pool_give(&block->tokens, other);
    }
    result->next = 0;
    return token;
}
