#include "report/history.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

enum { BINS = 512 };

typedef struct {
    const char *job, *level;
    uint32_t node;
    ws_time bin_width, since;
    uint64_t value;
    double area[BINS]; /* the level times picoseconds */
} curve;

struct ws_history {
    ws_recorder recorder;
    pthread_mutex_t lock;
    ws_arena arena; /* its own, since partitions call from their threads */
    WS_VEC(curve *) curves;
    bool out_of_memory;
};

static curve *find(const ws_history *history, const char *job, const char *level)
{
    for (uint32_t i = 0; i < history->curves.count; i++) {
        curve *c = history->curves.items[i];

        if (strcmp(c->level, level) == 0 && strcmp(c->job, job) == 0)
            return c;
    }
    return NULL;
}

static curve *add(ws_history *history, ws_place place)
{
    curve *c = WS_NEW(&history->arena, curve, 1);

    if (!c)
        return NULL;
    c->job = ws_arena_strdup(&history->arena, place.job);
    c->level = ws_arena_strdup(&history->arena, place.track);
    c->node = UINT32_MAX;
    return c->job && c->level && WS_VEC_PUSH(&history->arena, &history->curves, c) ? c : NULL;
}

/* Counts the present value up to `time`, doubling the bins until that fits. */
static void advance(curve *c, ws_time time)
{
    while (time / BINS >= c->bin_width) {
        for (uint32_t bin = 0; bin < BINS; bin++)
            c->area[bin] = bin < BINS / 2 ? c->area[2 * bin] + c->area[2 * bin + 1] : 0;
        c->bin_width *= 2;
    }
    while (c->since < time) {
        ws_time bin = c->since / c->bin_width;
        ws_time until = WS_MIN(time, (bin + 1) * c->bin_width);

        c->area[bin] += (double)c->value * (double)(until - c->since);
        c->since = until;
    }
}

static void level(ws_recorder *self, ws_place place, ws_time time, uint64_t value)
{
    ws_history *history = (ws_history *)self;

    if (!place.job)
        return;
    pthread_mutex_lock(&history->lock);
    curve *c = find(history, place.job, place.track);
    c = c ? c : add(history, place);
    history->out_of_memory |= c == NULL;
    if (c && place.node < c->node)
        *c = (curve){.job = c->job, .level = c->level, .node = place.node, .bin_width = 1};
    if (c && place.node == c->node) {
        advance(c, time);
        c->value = value;
    }
    pthread_mutex_unlock(&history->lock);
}

static void ignore_span(ws_recorder *self, ws_place place, const char *name, ws_time start,
                        ws_time end)
{
    (void)self, (void)place, (void)name, (void)start, (void)end;
}

static void release(void *object)
{
    ws_history *history = object;

    ws_arena_free(&history->arena);
    pthread_mutex_destroy(&history->lock);
}

ws_history *ws_history_new(ws_arena *arena)
{
    ws_history *history = WS_NEW(arena, ws_history, 1);

    if (!history || pthread_mutex_init(&history->lock, NULL))
        return NULL;
    history->recorder = (ws_recorder){ignore_span, level};
    return ws_arena_defer(arena, release, history) ? history : NULL;
}

ws_recorder *ws_history_recorder(ws_history *history)
{
    return &history->recorder;
}

bool ws_history_series(const ws_history *history, const char *job, const char *level_name,
                       double end_ns, ws_arena *arena, ws_series *series)
{
    const curve *found = find(history, job, level_name);
    ws_time end = (ws_time)round(end_ns * (double)WS_PS_PER_NS);
    double mean = 0, most = 0;

    if (!found || history->out_of_memory)
        return !history->out_of_memory;

    curve c = *found;
    advance(&c, end);
    for (ws_time start = 0; start < end; start += c.bin_width) {
        mean = c.area[start / c.bin_width] / (double)WS_MIN(c.bin_width, c.since - start);
        most = fmax(most, mean);
        if (!WS_VEC_PUSH(arena, &series->points,
                         (ws_plot_point){(double)start / (double)WS_PS_PER_NS, mean, 0}))
            return false;
    }
    if (most == 0)
        series->points.count = 0;
    return most == 0 || WS_VEC_PUSH(arena, &series->points, (ws_plot_point){end_ns, mean, 0});
}
