/* Address translation for packets that land here, and for gets served from here, a page at a time.
 * The TLB answers a hit by itself. A miss, or every page if there is no TLB, runs three firmware
 * tasks: the buffer search, the page-table walk and the DMA set-up. Either way the whole message
 * must lie in its buffer, so one that overruns delivers nothing. */
#include "nic/state.h"

static ws_page page_of(const ws_nic *nic, const ws_parcel *parcel)
{
    return (ws_page){parcel->header.job,
                     nic->config->page_bits[ws_memory_of(parcel->region.buffer)],
                     ws_parcel_address(parcel) % ws_bit(WS_VIRTUAL_BITS)};
}

static ws_path *stage_path(const ws_nic *nic, const ws_parcel *parcel)
{
    return &nic->processes[parcel->header.job]->translated;
}

static void enter_stage(const ws_nic *nic, ws_parcel *parcel)
{
    ws_path_join(&parcel->header.path, stage_path(nic, parcel));
    ws_path_extend(&parcel->header.path, WS_PATH_QUEUEING, ws_nic_now(nic));
}

static const ws_registration *search(const ws_nic *nic, const ws_parcel *parcel)
{
    const ws_registration *found = ws_space_cover(&nic->processes[parcel->header.job]->space,
                                                  parcel->region, parcel->header.message_bytes);

    return found && found->buffer.exposed ? found : NULL;
}

/* Gives the page to DMA. A packet that goes on into another page keeps its turn. */
static void pass_on(ws_nic *nic, ws_parcel *parcel, uint64_t physical)
{
    ws_dma_start(nic, parcel, physical);
    if (parcel->mapped == parcel->bytes)
        return;
    if (nic->config->tlb.enabled)
        WS_QUEUE_PUSH_FRONT(&nic->lookups, parcel);
    else
        WS_QUEUE_PUSH_FRONT(&nic->misses, parcel);
}

static bool try_tlb(ws_nic *nic, ws_parcel *parcel)
{
    ws_page page = page_of(nic, parcel);
    const ws_translation *hit = ws_tlb_lookup(&nic->tlb, page);

    if (!hit)
        return false;
    nic->setup.counts->tlb_hits++;
    ws_histogram_add(nic->setup.counts->translation_ps, nic->config->tlb.hit_latency);
    *stage_path(nic, parcel) = parcel->header.path;
    if (hit->buffer == parcel->region.buffer &&
        ws_fits(parcel->region.offset, parcel->header.message_bytes, hit->buffer_bytes))
        pass_on(nic, parcel, hit->physical + page.address % ws_bit(page.bits));
    else
        ws_dma_refuse(nic, parcel);
    return true;
}

static void start_firmware(ws_nic *nic, ws_parcel *parcel)
{
    const ws_nic_config *config = nic->config;
    const ws_processor_config *cost = &config->processor;
    const ws_registration *found = search(nic, parcel);
    uint64_t passed = found ? found->position : nic->processes[parcel->header.job]->space.exposed;
    ws_path *path = &parcel->header.path;

    nic->walk_time =
        ws_nic_run_task(nic, WS_TASK_SEARCH, cost->search + passed * cost->search_per_buffer, path);
    if (found) {
        uint64_t levels = ws_page_levels(page_of(nic, parcel).bits);

        nic->walk_time += ws_nic_run_task(
            nic, WS_TASK_WALK,
            levels * cost->walk_per_level + (config->tlb.enabled ? cost->tlb_fill : 0), path);
        ws_nic_run_task(nic, WS_TASK_DMA_SETUP, cost->dma_setup, path);
    }
    nic->walking = true;
    ws_nic_at(nic, path->end, WS_ON_WALKED, parcel);
}

static void pump(ws_nic *nic)
{
    const ws_tlb_config *tlb = &nic->config->tlb;

    while (!nic->walking && nic->misses.first) {
        ws_parcel *parcel = nic->misses.first;

        WS_QUEUE_POP(&nic->misses);
        enter_stage(nic, parcel);
        /* A miss ahead of it may have brought in the same page. */
        if (!tlb->enabled || !try_tlb(nic, parcel))
            start_firmware(nic, parcel);
    }
    if (!nic->looking && nic->lookups.first && (tlb->hit_under_miss || !nic->walking)) {
        ws_parcel *parcel = nic->lookups.first;

        WS_QUEUE_POP(&nic->lookups);
        enter_stage(nic, parcel);
        ws_path_extend(&parcel->header.path, WS_PATH_TRANSLATION,
                       ws_nic_now(nic) + tlb->hit_latency);
        nic->looking = true;
        ws_nic_at(nic, parcel->header.path.end, WS_ON_LOOKED_UP, parcel);
    }
}

void ws_translate(ws_nic *nic, ws_parcel *parcel)
{
    if (nic->config->tlb.enabled)
        WS_QUEUE_PUSH(&nic->lookups, parcel);
    else
        WS_QUEUE_PUSH(&nic->misses, parcel);
    pump(nic);
}

void ws_on_looked_up(ws_nic *nic, void *record)
{
    ws_parcel *parcel = record;

    nic->looking = false;
    if (!try_tlb(nic, parcel))
        WS_QUEUE_PUSH(&nic->misses, parcel);
    pump(nic);
}

static ws_status install(ws_nic *nic, ws_page page, ws_nic_buffer buffer, uint32_t *entry,
                         ws_error *err)
{
    *entry |= WS_PTE_CACHED;
    return ws_tlb_fill(
        &nic->tlb, page,
        (ws_translation){ws_physical(*entry, page.bits, 0), buffer.address, buffer.bytes}, err);
}

ws_status ws_translate_preload(ws_nic *nic, uint32_t job, ws_nic_buffer buffer, uint64_t pages,
                               ws_error *err)
{
    ws_space *space = &nic->processes[job]->space;
    const ws_registration *owner = ws_space_find(space, buffer.address);
    ws_page page = {job, nic->config->page_bits[ws_memory_of(buffer.address)], buffer.address};

    for (; pages > 0; pages--, page.address += ws_bit(page.bits)) {
        uint32_t *entry = ws_space_entry(space, nic->config, nic->arena, owner, page.address);

        WS_TRY(entry ? install(nic, page, buffer, entry, err) : ws_fail_memory(err));
    }
    return WS_OK;
}

static ws_miss_kind classify_miss(const ws_nic *nic, ws_page page, const uint32_t *entry)
{
    if (!entry || !(*entry & WS_PTE_CACHED))
        return WS_MISS_COMPULSORY;
    return ws_tlb_is_conflict(&nic->tlb, page) ? WS_MISS_CONFLICT : WS_MISS_CAPACITY;
}

/* Searches again, since a deregistration may have run on the processor just ahead of this. */
void ws_on_walked(ws_nic *nic, void *record)
{
    ws_parcel *parcel = record;
    const ws_tlb_config *tlb = &nic->config->tlb;
    const ws_registration *found = search(nic, parcel);
    ws_page page = page_of(nic, parcel);
    uint32_t *entry = NULL;

    if (found) {
        entry = ws_space_entry(&nic->processes[page.job]->space, nic->config, nic->arena, found,
                               page.address);
        if (!ws_check_memory(&nic->component, entry != NULL))
            return;
    }
    nic->walking = false;
    *stage_path(nic, parcel) = parcel->header.path;
    ws_histogram_add(nic->setup.counts->translation_ps,
                     nic->walk_time + (tlb->enabled ? tlb->hit_latency : 0));
    if (tlb->enabled) {
        nic->setup.counts->tlb_misses[classify_miss(nic, page, entry)]++;
        if (found &&
            install(nic, page, found->buffer, entry, ws_component_error(&nic->component)) != WS_OK)
            return;
    }
    if (found)
        pass_on(nic, parcel, ws_physical(*entry, page.bits, page.address));
    else
        ws_dma_refuse(nic, parcel);
    pump(nic);
}
