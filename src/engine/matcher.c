#include "engine/matcher.h"

typedef struct ws_match_entry {
    struct ws_match_entry *next;
    uint64_t tag, handle;
    uint64_t age; /* lower is earlier, across channels */
    uint32_t number;
} entry;

typedef struct {
    entry *first, *last;
} queue;

/* One job's traffic with one peer. Receives from any peer have a channel of their own. */
typedef struct ws_match_channel {
    uint32_t job;
    uint32_t next_sent, next_arrival;
    queue receives, messages;
    queue early; /* messages that overtook another, by number */
} channel;

/* An entry, and what is needed to unlink it. */
typedef struct {
    queue *in;
    entry *before, *found;
} cursor;

static uint64_t key_of(uint32_t job, uint32_t peer)
{
    return (uint64_t)job << 32 | peer;
}

/* Other channels may move. */
static channel *open_channel(ws_matcher *matcher, ws_envelope envelope)
{
    uint64_t key = key_of(envelope.job, envelope.peer);
    uint32_t index = ws_map_get(&matcher->channel_index, key);

    if (index == WS_ABSENT) {
        index = matcher->channels.count;
        if (!WS_VEC_PUSH(matcher->arena, &matcher->channels, (channel){.job = envelope.job}) ||
            !ws_map_put(matcher->arena, &matcher->channel_index, key, index))
            return NULL;
    }
    return &matcher->channels.items[index];
}

static entry *new_entry(ws_matcher *matcher, uint64_t tag, uint64_t handle)
{
    entry *made = matcher->unused;

    if (made)
        matcher->unused = made->next;
    else
        made = WS_NEW(matcher->arena, entry, 1);
    if (made)
        *made = (entry){.tag = tag, .handle = handle};
    return made;
}

static void insert(queue *into, entry *before, entry *item)
{
    entry **link = before ? &before->next : &into->first;

    item->next = *link;
    *link = item;
    if (!item->next)
        into->last = item;
}

static entry *take(cursor at)
{
    *(at.before ? &at.before->next : &at.in->first) = at.found->next;
    if (!at.found->next)
        at.in->last = at.before;
    return at.found;
}

static void keep(ws_matcher *matcher, queue *into, entry *item)
{
    item->age = matcher->next_age++;
    insert(into, into->last, item);
}

/* Moves `best` to the queue's first entry that fits the tag, if that one is older. */
static void consider(cursor *best, queue *in, uint64_t tag)
{
    cursor at = {in, NULL, in->first};

    while (at.found && at.found->tag != tag && at.found->tag != WS_ANY_TAG && tag != WS_ANY_TAG)
        at = (cursor){in, at.found, at.found->next};
    if (at.found && (!best->found || at.found->age < best->found->age))
        *best = at;
}

static void pair(ws_matcher *matcher, entry *receive, entry *message)
{
    matcher->matched(matcher->context, receive->handle, message->handle);
    receive->next = message;
    message->next = matcher->unused;
    matcher->unused = receive;
}

static void admit(ws_matcher *matcher, channel *from, entry *message)
{
    uint32_t any = ws_map_get(&matcher->channel_index, key_of(from->job, WS_ANY_PEER));
    cursor receive = {0};

    consider(&receive, &from->receives, message->tag);
    if (any != WS_ABSENT)
        consider(&receive, &matcher->channels.items[any].receives, message->tag);
    if (receive.found)
        pair(matcher, take(receive), message);
    else
        keep(matcher, &from->messages, message);
}

bool ws_matcher_number(ws_matcher *matcher, ws_envelope to, uint32_t *number)
{
    channel *peer = open_channel(matcher, to);

    if (peer)
        *number = peer->next_sent++;
    return peer != NULL;
}

bool ws_matcher_arrive(ws_matcher *matcher, ws_envelope from, uint32_t number, uint64_t message)
{
    channel *peer = open_channel(matcher, from);
    entry *item = new_entry(matcher, from.tag, message);
    entry *before = NULL;

    if (!peer || !item)
        return false;
    item->number = number;
    /* Distances from the next number stay in order when the numbers wrap. */
    for (entry *held = peer->early.first;
         held && held->number - peer->next_arrival < number - peer->next_arrival; held = held->next)
        before = held;
    insert(&peer->early, before, item);

    while (peer->early.first && peer->early.first->number == peer->next_arrival) {
        peer->next_arrival++;
        admit(matcher, peer, take((cursor){&peer->early, NULL, peer->early.first}));
    }
    return true;
}

bool ws_matcher_post(ws_matcher *matcher, ws_envelope from, uint64_t receive)
{
    channel *peer = open_channel(matcher, from);
    entry *item = new_entry(matcher, from.tag, receive);
    cursor message = {0};

    if (!peer || !item)
        return false;
    if (from.peer != WS_ANY_PEER)
        consider(&message, &peer->messages, from.tag);
    else
        for (uint32_t i = 0; i < matcher->channels.count; i++)
            if (matcher->channels.items[i].job == from.job)
                consider(&message, &matcher->channels.items[i].messages, from.tag);

    if (message.found)
        pair(matcher, item, take(message));
    else
        keep(matcher, &peer->receives, item);
    return true;
}
