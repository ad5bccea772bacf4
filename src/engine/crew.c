#include "engine/crew.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

/* Some 100 microseconds: most waits are shorter than a sleep and a wake-up would be. */
enum { SPINS_BEFORE_SLEEP = 200000, CACHE_LINE = 64 };

typedef struct {
    _Atomic uint64_t claimed; /* the last round in which its task was taken */
    ws_crew *crew;
    pthread_t thread;
    char padding[CACHE_LINE];
} member;

struct ws_crew {
    uint32_t size, started;
    ws_crew_task task;
    void *context;
    _Atomic uint64_t round; /* STOPPED sends the threads home */
    char padding[CACHE_LINE];
    _Atomic uint64_t done; /* tasks, over all rounds */
    atomic_uint sleepers;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    member members[];
};

#define STOPPED UINT64_MAX

static void wait_until(ws_crew *crew, _Atomic uint64_t *counter, uint64_t least)
{
    for (uint32_t spins = 0; spins < SPINS_BEFORE_SLEEP; spins++) {
        if (atomic_load(counter) >= least)
            return;
    }
    pthread_mutex_lock(&crew->lock);
    atomic_fetch_add(&crew->sleepers, 1);
    while (atomic_load(counter) < least)
        pthread_cond_wait(&crew->changed, &crew->lock);
    atomic_fetch_sub(&crew->sleepers, 1);
    pthread_mutex_unlock(&crew->lock);
}

/* Follows a change to a counter: a sleeper has either seen that, or is counted here. */
static void wake_sleepers(ws_crew *crew)
{
    if (!atomic_load(&crew->sleepers))
        return;
    pthread_mutex_lock(&crew->lock);
    pthread_cond_broadcast(&crew->changed);
    pthread_mutex_unlock(&crew->lock);
}

/* A thread that comes late, with a round that is over, finds every task taken. */
static void take_tasks(ws_crew *crew, uint32_t own, uint64_t round)
{
    for (uint32_t i = 0; i < crew->size; i++) {
        uint32_t index = (own + i) % crew->size;
        _Atomic uint64_t *claimed = &crew->members[index].claimed;
        uint64_t before = round - 1;
        if (atomic_load(claimed) != before ||
            !atomic_compare_exchange_strong(claimed, &before, round))
            continue;
        crew->task(crew->context, index);
        if (atomic_fetch_add(&crew->done, 1) + 1 == round * crew->size && own != 0)
            wake_sleepers(crew);
    }
}

static void *work(void *argument)
{
    member *self = argument;
    ws_crew *crew = self->crew;

    for (uint64_t round = 0;;) {
        wait_until(crew, &crew->round, round + 1);
        round = atomic_load(&crew->round);
        if (round == STOPPED)
            return NULL;
        take_tasks(crew, (uint32_t)(self - crew->members), round);
    }
}

ws_status ws_crew_start(uint32_t size, ws_crew **out, ws_error *err)
{
    ws_crew *crew = calloc(1, sizeof *crew + size * sizeof(member));

    if (!crew)
        return ws_fail_memory(err);
    crew->size = size;
    pthread_mutex_init(&crew->lock, NULL);
    pthread_cond_init(&crew->changed, NULL);
    for (crew->started = 1; crew->started < size; crew->started++) {
        member *next = &crew->members[crew->started];
        next->crew = crew;
        if (pthread_create(&next->thread, NULL, work, next)) {
            ws_crew_stop(crew);
            return ws_fail(err, WS_ENOMEM, WS_NOWHERE, "cannot start %u threads", size);
        }
    }
    *out = crew;
    return WS_OK;
}

void ws_crew_round(ws_crew *crew, ws_crew_task task, void *context)
{
    if (crew->size == 1) {
        task(context, 0);
        return;
    }
    crew->task = task;
    crew->context = context;

    uint64_t round = atomic_fetch_add(&crew->round, 1) + 1;
    wake_sleepers(crew);
    take_tasks(crew, 0, round);
    wait_until(crew, &crew->done, round * crew->size);
}

void ws_crew_stop(ws_crew *crew)
{
    atomic_store(&crew->round, STOPPED);
    wake_sleepers(crew);
    while (--crew->started > 0)
        pthread_join(crew->members[crew->started].thread, NULL);
    pthread_cond_destroy(&crew->changed);
    pthread_mutex_destroy(&crew->lock);
    free(crew);
}
