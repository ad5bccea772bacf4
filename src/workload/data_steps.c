/* Reads the steps that move data: puts, gets, copies, registrations and collectives. */
#include "base/choices.h"
#include "base/suggest.h"
#include "workload/node_set.h"
#include "workload/step_reader.h"

#include <string.h>

/* One end of a movement of data, as written. */
typedef struct {
    const ws_node *buffer; /* NULL for an implicit one */
    uint64_t offset;
    uint32_t memory; /* WS_MEMORIES if not given */
    const char *memory_key;
} data_end;

#define fail_step(r, ...) ws_fail((r)->err, WS_EINPUT, (r)->fields.body->key_loc, __VA_ARGS__)

static ws_status find_buffer(const ws_step_reader *r, const ws_node *name, uint32_t *index)
{
    if (!name->text)
        return ws_fail(r->err, WS_EINPUT, name->loc, "%s: expected a buffer's name", name->key);

    *index = ws_names_get(&r->buffer_names, name->text);
    if (*index != WS_NO_NAME)
        return WS_OK;

    ws_suggestion nearest = {.typed = name->text};
    for (uint32_t i = 0; i < r->buffer_names.count; i++) {
        const char *known = r->job->buffers.items[i].name;
        ws_suggestion_offer(&nearest, known, strlen(known));
    }
    ws_error_set(r->err, WS_EINPUT, name->loc, "the job's `buffers` has no '%s'", name->text);
    ws_suggestion_append(&nearest, r->err);
    return WS_EINPUT;
}

static ws_status read_size(const ws_step_reader *r, uint64_t *size)
{
    const ws_step_fields *fields = &r->fields;
    uint32_t index;

    *size = fields->size;
    if (*size != WS_NOT_GIVEN)
        return WS_OK;
    if (!fields->buffer || fields->kind == WS_STEP_COLLECTIVE)
        return fail_step(r, "%s.size is missing", fields->body->key);
    WS_TRY(find_buffer(r, fields->buffer, &index));
    uint64_t bytes = r->job->buffers.items[index].place.bytes;
    *size = bytes - WS_MIN(bytes, fields->offset);
    return WS_OK;
}

/* Settles the end's memory and, if it names a buffer, its region. */
static ws_status resolve_end(const ws_step_reader *r, data_end *end, ws_nic_region *region)
{
    uint32_t index;

    if (!end->buffer) {
        if (end->memory == WS_MEMORIES)
            end->memory = r->default_memory;
        return WS_OK;
    }
    WS_TRY(find_buffer(r, end->buffer, &index));
    const ws_job_buffer *buffer = &r->job->buffers.items[index];
    if (end->memory != WS_MEMORIES && end->memory != buffer->in)
        return fail_step(r, "%s: the buffer '%s' is in %s memory, which `%s` contradicts",
                         r->fields.body->key, buffer->name,
                         buffer->in == WS_IN_GPU ? "gpu" : "host", end->memory_key);
    end->memory = buffer->in;
    *region = (ws_nic_region){buffer->place.address, end->offset};
    return WS_OK;
}

/* Gives an end that names no buffer one of its own, which holds `size` bytes after the offset. */
static ws_status back_end(const ws_step_reader *r, const data_end *end, uint64_t size, bool exposed,
                          ws_nic_region *region)
{
    if (end->buffer)
        return WS_OK;
    WS_TRY(ws_job_add_region(r->loader, r->job, end->memory, end->offset + size, exposed,
                             r->fields.body->key_loc, region, r->err));
    region->offset = end->offset;
    return WS_OK;
}

static ws_status add_transfer(const ws_step_reader *r, ws_transfer transfer, ws_step *step)
{
    step->detail = r->job->transfers.count;
    return WS_VEC_PUSH(r->loader->arena, &r->job->transfers, transfer) ? WS_OK
                                                                       : ws_fail_memory(r->err);
}

ws_status ws_copy_step_read(ws_step_reader *reader, ws_step *step)
{
    const ws_step_fields *fields = &reader->fields;
    bool to_host = fields->into == WS_IN_HOST || fields->from == WS_IN_GPU;
    ws_transfer copy = {.into = to_host ? WS_IN_HOST : WS_IN_GPU};
    data_end gpu = {fields->buffer, fields->offset, WS_IN_GPU, "copy"};

    if (fields->from == fields->into && fields->from != WS_MEMORIES)
        return fail_step(reader, "copy: one of `from` and `into` is host, and the other gpu");
    WS_TRY(read_size(reader, &step->amount));
    WS_TRY(resolve_end(reader, &gpu, &copy.local));
    WS_TRY(back_end(reader, &gpu, step->amount, false, &copy.local));
    if (fields->buffer) {
        WS_TRY(find_buffer(reader, fields->buffer, &copy.buffer));
        if (fields->offset + step->amount > reader->job->buffers.items[copy.buffer].place.bytes)
            return fail_step(reader, "copy: it runs past the end of '%s'", fields->buffer->text);
    }
    return add_transfer(reader, copy, step);
}

ws_status ws_registration_step_read(ws_step_reader *reader, ws_step *step)
{
    ws_transfer change = {0};

    WS_TRY(find_buffer(reader, reader->fields.buffer, &change.buffer));
    /* A buffer starts registered, unless the job itself registers it first. */
    if (!reader->registration_seen[change.buffer])
        reader->job->buffers.items[change.buffer].registered = step->kind == WS_STEP_DEREGISTER;
    reader->registration_seen[change.buffer] = true;
    return add_transfer(reader, change, step);
}

static ws_status read_peer(const ws_step_reader *r, ws_transfer *transfer)
{
    const ws_node *to = r->fields.to;
    const char *text = to->text ? to->text : "";

    transfer->direction = WS_NO_DIRECTION;
    if (text[0] >= '0' && text[0] <= '9')
        return ws_node_id_read(r->loader->platform, to, "to", &transfer->peer, r->err);
    if (ws_choice_find(WS_FABRIC_DIRECTIONS, text, &transfer->direction))
        return WS_OK;
    return ws_fail(r->err, WS_EINPUT, to->loc, "to: expected a node id or one of %s",
                   WS_FABRIC_DIRECTIONS);
}

/* A node waits for the puts that are aimed at it. A guest also waits until it has been read, so
 * that it keeps its buffers for as long as they are needed. */
static ws_status count_incoming(ws_step_reader *r, bool puts, ws_transfer *transfer)
{
    const ws_platform *platform = r->loader->platform;
    uint32_t *incoming = WS_NEW(r->loader->arena, uint32_t, platform->node_count);
    ws_job *job = r->job;

    if (!incoming)
        return ws_fail_memory(r->err);
    for (uint32_t i = 0; i < r->taker_count; i++) {
        uint32_t peer = ws_transfer_peer(platform, transfer, r->takers[i]);
        if (peer == WS_FABRIC_NO_NODE)
            continue;
        if (!r->is_member[peer] && !r->is_guest[peer]) {
            r->is_guest[peer] = true;
            job->nodes[job->rank_count + job->guest_count++] = peer;
        }
        incoming[peer] += puts || r->is_guest[peer];
    }
    transfer->incoming = incoming;
    return WS_OK;
}

ws_status ws_transfer_step_read(ws_step_reader *reader, ws_step *step)
{
    const ws_step_fields *fields = &reader->fields;
    bool puts = step->kind == WS_STEP_PUT;
    ws_transfer transfer = {.count = fields->count};
    data_end remote = {fields->buffer, fields->offset, puts ? fields->into : fields->from,
                       puts ? "into" : "from"};
    data_end local = {fields->local, fields->local_offset, puts ? fields->from : fields->into,
                      puts ? "from" : "into"};

    WS_TRY(read_peer(reader, &transfer));
    WS_TRY(read_size(reader, &step->amount));
    if (step->amount > WS_STEP_BYTES_MAX / fields->count)
        return fail_step(reader, "%s: size times count can be at most 1 TiB", fields->body->key);
    WS_TRY(resolve_end(reader, &remote, &transfer.remote));
    WS_TRY(resolve_end(reader, &local, &transfer.local));
    WS_TRY(back_end(reader, &remote, step->amount, true, &transfer.remote));
    WS_TRY(back_end(reader, &local, step->amount, !puts, &transfer.local));
    WS_TRY(count_incoming(reader, puts, &transfer));
    return add_transfer(reader, transfer, step);
}

static ws_status read_root(const ws_step_reader *r, uint32_t *root)
{
    const ws_node *value = r->fields.root;

    *root = r->takers[0];
    if (!value)
        return WS_OK;
    WS_TRY(ws_node_id_read(r->loader->platform, value, "root", root, r->err));
    for (uint32_t i = 0; i < r->taker_count; i++) {
        if (r->takers[i] == *root)
            return WS_OK;
    }
    return ws_fail(r->err, WS_EINPUT, value->loc, "root: node %u does not take this step", *root);
}

ws_status ws_collective_step_read(ws_step_reader *reader, ws_step *step)
{
    const ws_step_fields *fields = &reader->fields;
    data_end from = {NULL, 0, fields->from, "from"};
    data_end into = {fields->buffer, fields->offset, fields->into, "into"};
    ws_job_collective wanted = {.plan = {.name = step->name,
                                         .loc = fields->body->key_loc,
                                         .kind = fields->collective,
                                         .members = reader->takers,
                                         .member_count = reader->taker_count,
                                         .op = fields->op,
                                         .type = fields->type},
                                .named_buffer = fields->buffer != NULL};

    if (fields->collective != WS_BARRIER)
        WS_TRY(read_size(reader, &step->amount));
    wanted.plan.bytes = step->amount;
    WS_TRY(read_root(reader, &wanted.plan.root));
    WS_TRY(resolve_end(reader, &from, &wanted.from));
    WS_TRY(resolve_end(reader, &into, &wanted.into));
    wanted.from_memory = from.memory;
    wanted.into_memory = into.memory;
    WS_TRY(ws_job_use_collective(reader->loader, reader->job, &wanted, &step->detail, reader->err));

    ws_job_collective *used = &reader->job->collectives.items[step->detail];
    if (used->uses > 1)
        return WS_OK;
    WS_TRY(back_end(reader, &from, step->amount, false, &used->from));
    return back_end(reader, &into, ws_collective_result_bytes(&used->plan), true, &used->into);
}
