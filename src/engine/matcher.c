/* A receive waits in the queue of its own envelope. A message waits in four, one for each form of
 * envelope that fits it. So neither searches among those that it does not fit. */
#include "engine/matcher.h"

#include "base/random.h"

enum { ANY_PEER = 1, ANY_TAG = 2, FORMS = 4 };

/* Numbers wrap here, since a map cannot hold every 32-bit value. */
#define NUMBER_MASK (UINT32_MAX >> 1)

typedef struct {
    struct {
        uint32_t before, after; /* a queue is a ring */
    } links[FORMS];
    ws_envelope envelope;
    uint64_t handle;
    union {
        uint64_t age; /* of a receive: lower is earlier */
        uint64_t tag; /* of an early message, whose envelope holds its number in place of this */
    };
} entry;

static entry *at(const ws_matcher *matcher, uint32_t index)
{
    return ws_pool_at(&matcher->entries, index);
}

static uint32_t form_of(ws_envelope envelope)
{
    return (envelope.peer == WS_ANY_PEER) * ANY_PEER | (envelope.tag == WS_ANY_TAG) * ANY_TAG;
}

static ws_envelope widen(ws_envelope envelope, uint32_t form)
{
    return (ws_envelope){envelope.job, form & ANY_PEER ? WS_ANY_PEER : envelope.peer,
                         form & ANY_TAG ? WS_ANY_TAG : envelope.tag};
}

static uint64_t channel_of(ws_envelope envelope)
{
    return (uint64_t)envelope.job << 32 | envelope.peer;
}

/* Envelopes of one form may share a key, and then share a queue. */
static uint64_t key_of(ws_envelope envelope)
{
    return (ws_splitmix64(channel_of(envelope)) + envelope.tag) * FORMS + form_of(envelope);
}

static bool append(ws_matcher *matcher, ws_map *queues, ws_envelope queue, uint32_t index)
{
    uint32_t first = ws_map_get(queues, key_of(queue)), form = form_of(queue);
    entry *item = at(matcher, index);

    if (first == WS_ABSENT) {
        item->links[form].before = item->links[form].after = index;
        return ws_map_put(matcher->arena, queues, key_of(queue), index);
    }
    item->links[form].before = at(matcher, first)->links[form].before;
    item->links[form].after = first;
    at(matcher, item->links[form].before)->links[form].after = index;
    at(matcher, first)->links[form].before = index;
    return true;
}

static bool take_out(ws_matcher *matcher, ws_map *queues, ws_envelope queue, uint32_t index)
{
    uint32_t form = form_of(queue);
    uint32_t before = at(matcher, index)->links[form].before;
    uint32_t after = at(matcher, index)->links[form].after;

    if (after == index) {
        ws_map_remove(queues, key_of(queue));
        return true;
    }
    at(matcher, before)->links[form].after = after;
    at(matcher, after)->links[form].before = before;
    return ws_map_get(queues, key_of(queue)) != index ||
           ws_map_put(matcher->arena, queues, key_of(queue), after);
}

/* The queue's first entry, or 0. */
static uint32_t find(const ws_matcher *matcher, const ws_map *queues, ws_envelope queue)
{
    uint32_t first = queues->count ? ws_map_get(queues, key_of(queue)) : WS_ABSENT;
    uint32_t form = form_of(queue), index = first;

    if (first == WS_ABSENT)
        return 0;
    do {
        ws_envelope found = widen(at(matcher, index)->envelope, form);

        if (channel_of(found) == channel_of(queue) && found.tag == queue.tag)
            return index;
        index = at(matcher, index)->links[form].after;
    } while (index != first);
    return 0;
}

/* Returns 0 if memory ran out. */
static uint32_t store(ws_matcher *matcher, entry item)
{
    ws_error ignored;

    matcher->entries.size = sizeof item;

    uint32_t index = ws_pool_take(&matcher->entries, matcher->arena, &ignored);
    if (index)
        *at(matcher, index) = item;
    return index;
}

static bool admit(ws_matcher *matcher, ws_envelope from, uint64_t message)
{
    uint32_t oldest = 0;

    for (uint32_t form = 0; form < FORMS; form++) {
        uint32_t receive = find(matcher, &matcher->receives, widen(from, form));

        if (receive && (!oldest || at(matcher, receive)->age < at(matcher, oldest)->age))
            oldest = receive;
    }
    if (oldest) {
        bool done = take_out(matcher, &matcher->receives, at(matcher, oldest)->envelope, oldest);

        matcher->matched(matcher->context, at(matcher, oldest)->handle, message);
        ws_pool_give(&matcher->entries, oldest);
        return done;
    }

    uint32_t index = store(matcher, (entry){.envelope = from, .handle = message});
    for (uint32_t form = 0; index && form < FORMS; form++)
        if (!append(matcher, &matcher->messages, widen(from, form), index))
            return false;
    return index;
}

static uint32_t next_number(const ws_map *numbers, ws_envelope envelope)
{
    uint32_t number = ws_map_get(numbers, channel_of(envelope));

    return number == WS_ABSENT ? 0 : number;
}

bool ws_matcher_number(ws_matcher *matcher, ws_envelope to, uint32_t *number)
{
    *number = next_number(&matcher->sent, to);
    return ws_map_put(matcher->arena, &matcher->sent, channel_of(to), (*number + 1) & NUMBER_MASK);
}

bool ws_matcher_arrive(ws_matcher *matcher, ws_envelope from, uint32_t number, uint64_t message)
{
    ws_envelope place = {from.job, from.peer, number};

    if (number != next_number(&matcher->arrived, from)) {
        uint32_t index =
            store(matcher, (entry){.envelope = place, .handle = message, .tag = from.tag});

        return index && append(matcher, &matcher->early, place, index);
    }
    while (admit(matcher, from, message)) {
        place.tag = (place.tag + 1) & NUMBER_MASK;

        uint32_t next = find(matcher, &matcher->early, place);
        if (!next)
            return ws_map_put(matcher->arena, &matcher->arrived, channel_of(from),
                              (uint32_t)place.tag);
        if (!take_out(matcher, &matcher->early, place, next))
            break;
        from.tag = at(matcher, next)->tag;
        message = at(matcher, next)->handle;
        ws_pool_give(&matcher->entries, next);
    }
    return false;
}

bool ws_matcher_post(ws_matcher *matcher, ws_envelope from, uint64_t receive)
{
    uint32_t index = find(matcher, &matcher->messages, from);

    if (!index) {
        index = store(matcher,
                      (entry){.envelope = from, .handle = receive, .age = matcher->next_age++});
        return index && append(matcher, &matcher->receives, from, index);
    }
    for (uint32_t form = 0; form < FORMS; form++)
        if (!take_out(matcher, &matcher->messages, widen(at(matcher, index)->envelope, form),
                      index))
            return false;
    matcher->matched(matcher->context, receive, at(matcher, index)->handle);
    ws_pool_give(&matcher->entries, index);
    return true;
}
