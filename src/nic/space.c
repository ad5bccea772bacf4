#include "nic/space.h"

#include <inttypes.h>

/* A page table costs the simulator up to 4 bytes a page, which this bounds. */
enum { SPACE_GIB = 256, GIB_BITS = 30 };

static uint64_t page_bytes(const ws_nic_config *config, ws_memory_kind in)
{
    return ws_bit(config->page_bits[in]);
}

ws_nic_buffer ws_eager_ring(const ws_nic_config *config)
{
    return (ws_nic_buffer){page_bytes(config, WS_IN_HOST), config->eager_buffer, true};
}

ws_status ws_nic_place(const ws_nic_config *config, ws_nic_layout *layout, ws_memory_kind in,
                       uint64_t bytes, ws_loc loc, ws_nic_buffer *out, ws_error *err)
{
    uint64_t page = page_bytes(config, in);
    ws_nic_buffer ring = ws_eager_ring(config);
    uint64_t base = in == WS_IN_GPU ? WS_GPU_BASE : ring.address + ws_round_up(ring.bytes, page);

    if (!ws_fits(layout->used[in], WS_MAX(bytes, 1), (uint64_t)SPACE_GIB << GIB_BITS))
        return ws_fail(err, WS_EINPUT, loc,
                       "a buffer of %" PRIu64 " bytes takes the job past %d GiB of %s memory",
                       bytes, SPACE_GIB, in == WS_IN_GPU ? "GPU" : "host");
    *out = (ws_nic_buffer){base + layout->used[in], bytes, true};
    layout->used[in] += ws_round_up(WS_MAX(bytes, 1), page);
    return WS_OK;
}

uint64_t ws_buffer_pages(const ws_nic_config *config, ws_nic_buffer buffer)
{
    return ws_ceil_div(buffer.bytes, page_bytes(config, ws_memory_of(buffer.address)));
}

/* Each step is one-to-one on 30 bits, so no two counts give the same frame. */
static uint32_t scatter(uint32_t count)
{
    uint32_t frame = count * (uint32_t)WS_GOLDEN_GAMMA & WS_PTE_FRAME;

    return frame ^ frame >> 15;
}

bool ws_space_add(ws_space *space, const ws_nic_config *config, ws_arena *arena, ws_frames *frames,
                  ws_nic_buffer buffer)
{
    uint32_t *taken = &frames->taken[config->dma_memory[ws_memory_of(buffer.address)]];
    uint32_t at = ws_map_get(&space->index, buffer.address);

    if (at == WS_ABSENT) {
        at = space->registrations.count;
        if (!WS_VEC_PUSH(arena, &space->registrations, (ws_registration){0}) ||
            !ws_map_put(arena, &space->index, buffer.address, at))
            return false;
    }
    space->registrations.items[at] = (ws_registration){buffer, true, space->exposed, *taken};
    *taken += (uint32_t)ws_buffer_pages(config, buffer);
    space->exposed += buffer.exposed;
    return true;
}

void ws_space_remove(ws_space *space, const ws_nic_config *config, uint64_t address)
{
    ws_registration *gone = &space->registrations.items[ws_map_get(&space->index, address)];
    ws_memory_kind in = ws_memory_of(address);
    uint32_t bits = config->page_bits[in];

    gone->registered = false;
    ws_page_table_clear(&space->tables[in], ws_page_levels(bits), address % WS_GPU_BASE >> bits,
                        ws_buffer_pages(config, gone->buffer));
    if (!gone->buffer.exposed)
        return;
    space->exposed--;
    for (uint32_t i = 0; i < space->registrations.count; i++)
        space->registrations.items[i].position -=
            space->registrations.items[i].position > gone->position;
}

const ws_registration *ws_space_find(const ws_space *space, uint64_t address)
{
    uint32_t at = ws_map_get(&space->index, address);

    if (at == WS_ABSENT || !space->registrations.items[at].registered)
        return NULL;
    return &space->registrations.items[at];
}

const ws_registration *ws_space_cover(const ws_space *space, ws_nic_region region, uint64_t bytes)
{
    const ws_registration *found = ws_space_find(space, region.buffer);

    return found && ws_fits(region.offset, bytes, found->buffer.bytes) ? found : NULL;
}

uint32_t *ws_space_entry(ws_space *space, const ws_nic_config *config, ws_arena *arena,
                         const ws_registration *owner, uint64_t address)
{
    ws_memory_kind in = ws_memory_of(address);
    uint32_t bits = config->page_bits[in];
    uint32_t *entry = ws_page_table_walk(arena, &space->tables[in], ws_page_levels(bits),
                                         address % WS_GPU_BASE >> bits);

    if (entry && !*entry)
        *entry = WS_PTE_PRESENT | scatter(owner->frames_before + 1 +
                                          (uint32_t)((address - owner->buffer.address) >> bits));
    return entry;
}
