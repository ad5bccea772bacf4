#include "fabric/dataflow.h"

#include "fabric/values.h"

void ws_dataflow_accept(ws_block *block, uint32_t token)
{
    ws_token *arrived = ws_token_at(block, token);
    ws_arc_state *arc = &block->fabric->arcs.items[arrived->arc];
    uint32_t *after = &arc->first;

    if (arc->first && ws_token_at(block, arc->last)->sequence < arrived->sequence)
        after = &ws_token_at(block, arc->last)->next;
    while (*after && ws_token_at(block, *after)->sequence < arrived->sequence)
        after = &ws_token_at(block, *after)->next;
    arrived->next = *after;
    *after = token;
    if (!arrived->next)
        arc->last = token;
}

static uint32_t take_first(const ws_block *block, uint32_t arc)
{
    ws_arc_state *state = &block->fabric->arcs.items[arc];
    uint32_t token = state->first;

    state->first = ws_token_at(block, token)->next;
    return token;
}

/* Of two cycles' low bits. */
static uint32_t earlier(uint32_t a, uint32_t b)
{
    return b - a <= INT32_MAX ? a : b;
}

uint32_t ws_dataflow_fire(ws_block *block, uint32_t v)
{
    const ws_fabric *fabric = block->fabric;
    const ws_vertex *vertex = &fabric->vertices.items[v].fixed;
    const ws_tree *tree = &fabric->graph.trees.items[vertex->tree];
    const uint32_t *inputs = fabric->graph.inputs.items + vertex->first_in;
    uint64_t *sequence = &fabric->vertices.items[v].sequence;

    for (uint32_t i = 0; i < vertex->ins; i++) {
        uint32_t first = fabric->arcs.items[inputs[i]].first;

        if (!first || ws_token_at(block, first)->sequence != *sequence)
            return 0;
    }
    *sequence =
        (uint32_t)*sequence + 1 < tree->chunks ? *sequence + 1 : (*sequence | UINT32_MAX) + 1;

    uint32_t token = take_first(block, inputs[0]);
    ws_token *result = ws_token_at(block, token);

    for (uint32_t i = 1; i < vertex->ins; i++) {
        uint32_t other = take_first(block, inputs[i]);
        const ws_token *operand = ws_token_at(block, other);

        ws_values_combine(&fabric->graph.plans.items[tree->plan].demand, result->data,
                          operand->data, result->bytes);
        result->created = earlier(result->created, operand->created);
        result->injected = earlier(result->injected, operand->injected);
        ws_pool_give(&block->tokens, other);
    }
    result->next = 0;
    return token;
}

uint32_t ws_dataflow_copy(ws_block *block, uint32_t token, uint32_t arc)
{
    uint32_t copy = ws_block_take(block, &block->tokens);
    const ws_token *original = ws_token_at(block, token);

    if (copy) {
        memcpy(ws_token_at(block, copy), original, ws_token_size(original));
        ws_token_at(block, copy)->arc = arc;
    }
    return copy;
}
