#include "report/timeline.h"

#include "base/json.h"
#include "base/map.h"
#include "base/names.h"
#include "base/vec.h"

#include <inttypes.h>
#include <pthread.h>

enum { NAME_BYTES = 512 };

typedef struct {
    uint64_t free_ns;
    uint32_t thread;
} lane;

typedef struct {
    WS_VEC(lane) lanes;
    uint64_t busy_until_ns; /* no lane is free before then, so a burst of spans needs no search */
} track;

struct ws_timeline {
    ws_recorder recorder;
    ws_recorder *next;
    FILE *out;
    pthread_mutex_t lock;
    ws_arena arena;       /* its own, since partitions call from their threads */
    ws_names track_index; /* by node and name */
    WS_VEC(track) tracks;
    ws_map nodes;
    uint32_t threads;
    bool started, out_of_memory;
};

static void write_string(ws_timeline *timeline, const char *text)
{
    json_t *string = ws_json_text(text);

    timeline->out_of_memory |= string == NULL;
    json_dumpf(string, timeline->out, JSON_ENCODE_ANY);
    json_decref(string);
}

/* Leaves the event open. */
static void begin_event(ws_timeline *timeline, char phase, uint32_t node, const char *name)
{
    fprintf(timeline->out,
            "%s\n{\"ph\":\"%c\",\"pid\":%" PRIu32 ",\"name\":", timeline->started ? "," : "", phase,
            node);
    write_string(timeline, name);
    timeline->started = true;
}

/* The format counts in microseconds, and Perfetto keeps nanoseconds. */
static void write_time(const ws_timeline *timeline, const char *key, uint64_t ns)
{
    fprintf(timeline->out, ",\"%s\":%" PRIu64 ".%03" PRIu64, key, ns / 1000, ns % 1000);
}

/* Introduces the node if it is new, and gives the track's name. */
static void enter(ws_timeline *timeline, ws_place place, char name[NAME_BYTES])
{
    snprintf(name, NAME_BYTES, "%s%s%s", place.job ? place.job : "", place.job ? ": " : "",
             place.track);
    if (ws_map_get(&timeline->nodes, place.node) != WS_ABSENT)
        return;
    timeline->out_of_memory |= !ws_map_put(&timeline->arena, &timeline->nodes, place.node, 0);
    begin_event(timeline, 'M', place.node, "process_name");
    fprintf(timeline->out, ",\"args\":{\"name\":\"node %" PRIu32 "\"}}", place.node);
}

static track *find_track(ws_timeline *timeline, uint32_t node, const char *name)
{
    char key[NAME_BYTES + 16];

    snprintf(key, sizeof key, "%" PRIu32 " %s", node, name);

    uint32_t index = ws_names_number(&timeline->track_index, &timeline->arena, key);
    if (index == timeline->tracks.count &&
        !WS_VEC_PUSH(&timeline->arena, &timeline->tracks, (track){0}))
        return NULL;
    return index < timeline->tracks.count ? &timeline->tracks.items[index] : NULL;
}

static lane *first_free_lane(track *in, uint64_t start_ns)
{
    uint64_t earliest = UINT64_MAX;

    if (start_ns < in->busy_until_ns)
        return NULL;
    for (uint32_t i = 0; i < in->lanes.count; i++) {
        if (in->lanes.items[i].free_ns <= start_ns)
            return &in->lanes.items[i];
        earliest = WS_MIN(earliest, in->lanes.items[i].free_ns);
    }
    in->busy_until_ns = earliest;
    return NULL;
}

static lane *lane_for(ws_timeline *timeline, ws_place place, uint64_t start_ns, uint64_t end_ns)
{
    char name[NAME_BYTES];

    enter(timeline, place, name);

    track *in = find_track(timeline, place.node, name);
    lane *found = in ? first_free_lane(in, start_ns) : NULL;
    if (found || !in)
        return found;
    /* Viewers take a thread whose id is its process's for the main one, so start above any node. */
    if (!WS_VEC_PUSH(&timeline->arena, &in->lanes, (lane){0, (1U << 20) + timeline->threads++}))
        return NULL;
    in->busy_until_ns = WS_MIN(in->busy_until_ns, end_ns);

    lane *added = &in->lanes.items[in->lanes.count - 1];
    begin_event(timeline, 'M', place.node, "thread_name");
    fprintf(timeline->out, ",\"tid\":%" PRIu32 ",\"args\":{\"name\":", added->thread);
    write_string(timeline, name);
    fputs("}}", timeline->out);
    return added;
}

static void span(ws_recorder *self, ws_place place, const char *name, ws_time start, ws_time end)
{
    ws_timeline *timeline = (ws_timeline *)self;
    uint64_t start_ns = start / WS_PS_PER_NS, end_ns = end / WS_PS_PER_NS;

    pthread_mutex_lock(&timeline->lock);
    lane *taken = lane_for(timeline, place, start_ns, end_ns);
    if (taken) {
        taken->free_ns = WS_MAX(end_ns, start_ns + 1); /* or an empty span would look nested */
        begin_event(timeline, 'X', place.node, name);
        fprintf(timeline->out, ",\"tid\":%" PRIu32, taken->thread);
        write_time(timeline, "ts", start_ns);
        write_time(timeline, "dur", end_ns - start_ns);
        fputc('}', timeline->out);
    }
    timeline->out_of_memory |= taken == NULL;
    pthread_mutex_unlock(&timeline->lock);
}

static void level(ws_recorder *self, ws_place place, ws_time time, uint64_t value)
{
    ws_timeline *timeline = (ws_timeline *)self;
    char name[NAME_BYTES];

    pthread_mutex_lock(&timeline->lock);
    enter(timeline, place, name);
    begin_event(timeline, 'C', place.node, name);
    write_time(timeline, "ts", time / WS_PS_PER_NS);
    fprintf(timeline->out, ",\"args\":{\"value\":%" PRIu64 "}}", value);
    pthread_mutex_unlock(&timeline->lock);
    if (timeline->next)
        timeline->next->level(timeline->next, place, time, value);
}

static void release(void *object)
{
    ws_timeline *timeline = object;

    ws_arena_free(&timeline->arena);
    pthread_mutex_destroy(&timeline->lock);
}

ws_timeline *ws_timeline_open(ws_arena *arena, FILE *out, ws_recorder *next)
{
    ws_timeline *timeline = WS_NEW(arena, ws_timeline, 1);

    if (!timeline)
        return NULL;
    *timeline = (ws_timeline){.recorder = {span, level}, .next = next, .out = out};
    if (pthread_mutex_init(&timeline->lock, NULL) || !ws_arena_defer(arena, release, timeline))
        return NULL;
    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", out);
    return timeline;
}

ws_recorder *ws_timeline_recorder(ws_timeline *timeline)
{
    return &timeline->recorder;
}

ws_status ws_timeline_close(ws_timeline *timeline, ws_error *err)
{
    fputs("\n]}\n", timeline->out);
    return timeline->out_of_memory ? ws_fail_memory(err) : WS_OK;
}
