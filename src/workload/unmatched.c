#include "workload/unmatched.h"

#include <inttypes.h>

typedef struct {
    const ws_step *step;
    uint32_t rank;
    bool matched;
} message;

typedef WS_VEC(message) messages;

bool ws_job_is_balanced(const ws_job *job)
{
    int64_t surplus = 0;

    for (uint32_t rank = 0; job->is_trace && rank < job->rank_count; rank++) {
        const ws_step_graph *graph = &job->graphs[rank];
        for (uint32_t i = 0; i < graph->step_count; i++)
            surplus +=
                (graph->steps[i].kind == WS_STEP_SEND) - (graph->steps[i].kind == WS_STEP_RECV);
    }
    return surplus == 0;
}

void ws_message_describe(const ws_step *step, ws_error *err)
{
    bool sends = step->kind == WS_STEP_SEND;

    ws_error_append(err, "%s '%s' of %" PRIu64 " bytes %s ", sends ? "send" : "receive", step->name,
                    step->amount, sends ? "to" : "from");
    if (step->peer == WS_ANY_PEER)
        ws_error_append(err, "any rank");
    else
        ws_error_append(err, "rank %u", step->peer);
    if (step->tag == WS_ANY_TAG)
        ws_error_append(err, ", any tag");
    else
        ws_error_append(err, ", tag %" PRIu64, step->tag);
}

static void mark(void *context, uint64_t receive, uint64_t send)
{
    messages *all = context;

    all->items[receive].matched = all->items[send].matched = true;
}

/* Receives go first, the choosiest before the rest, so that a wildcard takes only what is left. */
static int turn_of(const ws_step *step)
{
    if (step->kind == WS_STEP_SEND)
        return 3;
    return (step->peer == WS_ANY_PEER) + (step->tag == WS_ANY_TAG);
}

/* One matcher serves all ranks, with the receiving rank standing as the envelope's job. */
static bool offer(ws_matcher *matcher, const message *one, uint32_t handle)
{
    const ws_step *step = one->step;
    ws_envelope from = {step->peer, one->rank, step->tag};
    uint32_t number;

    if (step->kind == WS_STEP_RECV)
        return ws_matcher_post(matcher, (ws_envelope){one->rank, step->peer, step->tag}, handle);
    return ws_matcher_number(matcher, from, &number) &&
           ws_matcher_arrive(matcher, from, number, handle);
}

static bool match_all(ws_arena *arena, const ws_job *job, messages *all)
{
    ws_matcher matcher = {.arena = arena, .matched = mark, .context = all};

    for (uint32_t rank = 0; rank < job->rank_count; rank++) {
        const ws_step_graph *graph = &job->graphs[rank];
        for (uint32_t i = 0; i < graph->step_count; i++) {
            const ws_step *step = &graph->steps[i];
            if ((step->kind == WS_STEP_SEND || step->kind == WS_STEP_RECV) &&
                !WS_VEC_PUSH(arena, all, (message){step, rank, false}))
                return false;
        }
    }
    for (int turn = 0; turn <= 3; turn++) {
        for (uint32_t i = 0; i < all->count; i++) {
            if (turn_of(all->items[i].step) == turn && !offer(&matcher, &all->items[i], i))
                return false;
        }
    }
    return true;
}

static ws_status refuse_first(const ws_job *job, const messages *all, ws_step_kind kind,
                              ws_error *err)
{
    for (uint32_t i = 0; i < all->count; i++) {
        const message *one = &all->items[i];
        if (one->matched || one->step->kind != kind)
            continue;
        ws_error_set(err, WS_EDEADLOCK, ws_step_loc(&job->graphs[one->rank], one->step),
                     "unmatched %s in rank %u: ", kind == WS_STEP_SEND ? "send" : "receive",
                     one->rank);
        ws_message_describe(one->step, err);
        ws_error_append(err, ", waits for a %s that the trace lacks",
                        kind == WS_STEP_SEND ? "receive" : "send");
        return WS_EDEADLOCK;
    }
    return WS_OK;
}

ws_status ws_job_check_matches(const ws_job *job, ws_error *err)
{
    ws_arena arena = {0};
    messages all = {0};

    if (!job->is_trace)
        return WS_OK;
    ws_status status = match_all(&arena, job, &all) ? WS_OK : ws_fail_memory(err);
    if (status == WS_OK)
        status = refuse_first(job, &all, WS_STEP_RECV, err);
    if (status == WS_OK)
        status = refuse_first(job, &all, WS_STEP_SEND, err);
    ws_arena_free(&arena);
    return status;
}
