#include "nic/config.h"

#include "nic/counts.h"

#include <inttypes.h>

#define FIELD(field) WS_FIELD(ws_nic_config, field)

static const ws_param nic_params[] = {
    {"max_payload", FIELD(max_payload), .kind = WS_BYTES, .fallback = "4 KiB", .min = "16 B",
     .max = "1 MiB", .doc = "Messages are cut into packets of at most this payload."},
    {"dma_engines", FIELD(dma_engines), .kind = WS_COUNT, .fallback = "1", .min = "1", .max = "64",
     .doc = "Packets that are read from host memory at once."},
    {"send_buffer", FIELD(send_buffer), .kind = WS_BYTES, .fallback = "32 KiB", .max = "64 MiB",
     .doc = "Room for packets being read or waiting for the fabric; each collective has its own."},
    {"receive_buffer", FIELD(receive_buffer), .kind = WS_BYTES, .fallback = "32 KiB",
     .max = "64 MiB", .doc = "Room for payload not yet in memory; the fabric holds the rest."},
    {"eager.limit", FIELD(eager_limit), .kind = WS_BYTES, .fallback = "65535 B", .max = "1 GiB",
     .doc = "A longer two-sided send waits for its receive."},
    {"eager.buffer", FIELD(eager_buffer), .kind = WS_BYTES, .fallback = "128 KiB", .min = "4 KiB",
     .max = "1 GiB",
     .doc = "Ring in host memory for messages that precede their receive; at least eager.limit."},
};

static const ws_param processor_params[] = {
    {"clock", FIELD(processor.clock), .kind = WS_FREQUENCY, .fallback = "200 MHz", .min = "1 MHz",
     .max = "100 GHz", .doc = "Clock of the soft processor."},
    {"search", FIELD(processor.search), .kind = WS_CYCLES, .fallback = "180 cycles",
     .max = "1e7 cycles", .doc = "Buffer search that ends at the first buffer in the job's list."},
    {"search_per_buffer", FIELD(processor.search_per_buffer), .kind = WS_CYCLES,
     .fallback = "6 cycles", .max = "100000 cycles",
     .doc = "Added for each buffer that the search passes over."},
    {"walk_per_level", FIELD(processor.walk_per_level), .kind = WS_CYCLES, .fallback = "50 cycles",
     .max = "1e7 cycles", .doc = "One level of the page-table walk."},
    {"tlb_fill", FIELD(processor.tlb_fill), .kind = WS_CYCLES, .fallback = "10 cycles",
     .max = "1e7 cycles", .doc = "Installing one TLB entry."},
    {"dma_setup", FIELD(processor.dma_setup), .kind = WS_CYCLES, .fallback = "160 cycles",
     .max = "1e7 cycles", .doc = "Programming the DMA for a page that the firmware translated."},
    {"completion", FIELD(processor.completion), .kind = WS_CYCLES, .fallback = "60 cycles",
     .max = "1e7 cycles", .doc = "Raising the event for a message that has landed."},
    {"gpu_read", FIELD(processor.gpu_read), .kind = WS_CYCLES, .fallback = "100 cycles",
     .max = "1e7 cycles", .doc = "Asking the GPU for one packet's data."},
    {"request", FIELD(processor.request), .kind = WS_CYCLES, .fallback = "100 cycles",
     .max = "1e7 cycles", .doc = "Handling a get request or either half of a rendezvous."},
    {"registration", FIELD(processor.registration), .kind = WS_CYCLES, .fallback = "400 cycles",
     .max = "1e7 cycles",
     .doc = "Adding a buffer to the list, or removing it and its TLB entries."},
    {"registration_per_page", FIELD(processor.registration_per_page), .kind = WS_CYCLES,
     .fallback = "20 cycles", .max = "100000 cycles",
     .doc = "Writing or clearing one page-table entry."},
};

static const ws_param tlb_params[] = {
    {"enabled", FIELD(tlb.enabled), .kind = WS_BOOL, .fallback = "true",
     .doc = "Without the TLB, the firmware translates every page of every packet."},
    {"entries", FIELD(tlb.entries), .kind = WS_COUNT, .fallback = "32", .min = "1", .max = "65536",
     .doc = "Pages held, of any size and any job."},
    {"ways", FIELD(tlb.ways), .kind = WS_COUNT, .fallback = "0", .max = "65536",
     .doc = "Entries in a set; 0 for one set, a CAM."},
    {"hit_latency", FIELD(tlb.hit_latency), .kind = WS_TIME, .fallback = "124 ns", .max = "1 s",
     .doc = "Time of one look-up. They run one at a time, and a miss pays for one too."},
    {"replacement", FIELD(tlb.replacement), .kind = WS_POLICY,
     .policy_kind = WS_TLB_REPLACEMENT_POLICY, .fallback = "lru",
     .doc = "Chooses the entry to evict."},
    {"fill", FIELD(tlb.fill), .kind = WS_CHOICE, .choices = "miss|registration", .fallback = "miss",
     .doc = "Misses always fill; `registration` also loads a new buffer's first pages."},
    {"invalidate", FIELD(tlb.invalidate), .kind = WS_CHOICE, .choices = "buffer|all",
     .fallback = "buffer", .doc = "The entries that a deregistration removes."},
    {"hit_under_miss", FIELD(tlb.hit_under_miss), .kind = WS_BOOL, .fallback = "false",
     .doc = "Whether look-ups go on while the firmware handles a miss."},
};

static const ws_param pcie_params[] = {
    {"generation", FIELD(pcie.generation), .kind = WS_COUNT, .fallback = "2", .min = "1",
     .max = "5", .doc = "Sets the signalling rate and the line code."},
    {"lanes", FIELD(pcie.lanes), .kind = WS_COUNT, .fallback = "8", .min = "1", .max = "32",
     .doc = "Width of the NIC's link."},
    {"max_payload", FIELD(pcie.max_payload), .kind = WS_BYTES, .fallback = "256 B", .min = "64 B",
     .max = "4 KiB", .doc = "Most data in one write or read completion."},
    {"header", FIELD(pcie.header), .kind = WS_BYTES, .fallback = "24 B", .max = "256 B",
     .doc = "Header, framing and checksum of each PCIe packet."},
    {"read_request", FIELD(pcie.read_request), .kind = WS_BYTES, .fallback = "512 B", .min = "64 B",
     .max = "4 KiB", .doc = "Most data that one read asks for."},
    {"tags", FIELD(pcie.tags), .kind = WS_COUNT, .fallback = "32", .min = "1", .max = "1024",
     .doc = "Reads of host memory that may be outstanding."},
    {"latency", FIELD(pcie.latency), .kind = WS_TIME, .fallback = "250 ns", .max = "1 s",
     .doc = "One way between the NIC and a memory."},
};

static const ws_param host_params[] = {
    {"page", FIELD(host.page), .kind = WS_BYTES, .fallback = "4 KiB", .min = "4 KiB",
     .max = "1 GiB", .doc = "Page size of host memory; a power of two, usually 4 KiB or 2 MiB."},
    {"post", FIELD(host.post), .kind = WS_TIME, .fallback = "2600 ns", .max = "1 ms",
     .doc = "Time in which a job posts one message through the driver."},
    {"read_latency", FIELD(host.read_latency), .kind = WS_TIME, .fallback = "80 ns", .max = "1 s",
     .doc = "Time in which host memory answers a read."},
    {"copy_rate", FIELD(host.copy_rate), .kind = WS_RATE, .fallback = "6 GB/s", .min = "1 MB/s",
     .doc = "Speed at which the host copies a message out of the eager ring."},
    {"pin", FIELD(host.pin), .kind = WS_TIME, .fallback = "5 us", .max = "1 s",
     .doc = "Driver time to register or deregister a buffer."},
    {"pin_per_page", FIELD(host.pin_per_page), .kind = WS_TIME, .fallback = "200 ns", .max = "1 ms",
     .doc = "Added for each of its pages."},
};

static const ws_param gpu_params[] = {
    {"page", FIELD(gpu.page), .kind = WS_BYTES, .fallback = "64 KiB", .min = "4 KiB",
     .max = "1 GiB", .doc = "Page size of GPU memory; a power of two."},
    {"access", FIELD(gpu.access), .kind = WS_CHOICE, .choices = "peer_to_peer|staged",
     .fallback = "peer_to_peer",
     .doc = "Whether DMA reaches GPU memory, or each message is copied through the host."},
    {"read_rate", FIELD(gpu.read_rate), .kind = WS_RATE, .fallback = "1.5 GB/s", .min = "1 MB/s",
     .doc = "Most that the GPU gives to peer-to-peer reads."},
    {"read_latency", FIELD(gpu.read_latency), .kind = WS_TIME, .fallback = "1300 ns", .max = "1 s",
     .doc = "Time in which the GPU starts to answer a peer-to-peer read."},
    {"read_window", FIELD(gpu.read_window), .kind = WS_BYTES, .fallback = "32 KiB", .max = "64 MiB",
     .doc = "Data asked of the GPU and not yet here."},
    {"lanes", FIELD(gpu.lanes), .kind = WS_COUNT, .fallback = "16", .min = "1", .max = "32",
     .doc = "Width of the GPU's own PCIe link, which copies use."},
    {"copy_latency", FIELD(gpu.copy_latency), .kind = WS_TIME, .fallback = "5 us", .max = "1 s",
     .doc = "Fixed cost of a copy between host and GPU."},
};

static const ws_schema schemas[] = {
    WS_SCHEMA("nic", ws_nic_config, nic_params),
    WS_SCHEMA("nic.processor", ws_nic_config, processor_params),
    WS_SCHEMA("nic.tlb", ws_nic_config, tlb_params),
    WS_SCHEMA("nic.pcie", ws_nic_config, pcie_params),
    WS_SCHEMA("nic.host", ws_nic_config, host_params),
    WS_SCHEMA("nic.gpu", ws_nic_config, gpu_params),
};

extern const ws_tlb_replacement_policy ws_tlb_lru, ws_tlb_fifo, ws_tlb_random, ws_tlb_mru;

const ws_model ws_nic_model = {
    .schemas = (const ws_schema *const[]){&schemas[0], &schemas[1], &schemas[2], &schemas[3],
                                          &schemas[4], &schemas[5], NULL},
    .policies = (const ws_policy *const[]){&ws_tlb_lru.base, &ws_tlb_fifo.base, &ws_tlb_random.base,
                                           &ws_tlb_mru.base, NULL},
    .stats = (const ws_stat_table *const[]){&ws_nic_stats, NULL},
};

static ws_status check_page(const ws_config *config, const char *path, uint64_t bytes,
                            ws_error *err)
{
    if (ws_popcount(bytes) == 1)
        return WS_OK;
    return ws_fail(err, WS_EINPUT, ws_config_loc(config, path),
                   "%s: %" PRIu64 " bytes is not a power of two", path, bytes);
}

static ws_status check_room(const ws_config *config, const char *path, uint64_t bytes,
                            uint32_t max_payload, ws_error *err)
{
    if (bytes >= max_payload)
        return WS_OK;
    return ws_fail(err, WS_EINPUT, ws_config_loc(config, path),
                   "%s: %" PRIu64 " bytes cannot hold one packet; nic.max_payload is %" PRIu32,
                   path, bytes, max_payload);
}

static ws_status check(const ws_config *config, const ws_nic_config *nic, ws_error *err)
{
    WS_TRY(check_page(config, "nic.host.page", nic->host.page, err));
    WS_TRY(check_page(config, "nic.gpu.page", nic->gpu.page, err));
    WS_TRY(check_room(config, "nic.send_buffer", nic->send_buffer, nic->max_payload, err));
    WS_TRY(check_room(config, "nic.receive_buffer", nic->receive_buffer, nic->max_payload, err));
    WS_TRY(check_room(config, "nic.gpu.read_window", nic->gpu.read_window, nic->max_payload, err));
    if (nic->tlb.ways && nic->tlb.entries % nic->tlb.ways)
        return ws_fail(err, WS_EINPUT, ws_config_loc(config, "nic.tlb.ways"),
                       "nic.tlb.ways: %" PRIu32 " does not divide the %" PRIu32 " entries",
                       nic->tlb.ways, nic->tlb.entries);
    return WS_OK;
}

/* PCI Express base specification: transfers a second on a lane; 8b/10b, then 128b/130b. */
static ws_pcie_link link_of(const ws_pcie_config *pcie, uint32_t lanes)
{
    static const double transfers[] = {2.5e9, 5e9, 8e9, 16e9, 32e9};
    double transfers_per_byte = pcie->generation <= 2 ? 10 : 8.125;

    return (ws_pcie_link){
        .ps_per_byte =
            (double)WS_PS_PER_S * transfers_per_byte / (transfers[pcie->generation - 1] * lanes),
        .max_payload = pcie->max_payload,
        .header = pcie->header,
    };
}

static void derive(ws_nic_config *nic)
{
    bool staged = nic->gpu.access == WS_GPU_STAGED;

    nic->eager_buffer = WS_MAX(nic->eager_buffer, nic->eager_limit);
    nic->clock = ws_clock_of(nic->processor.clock);
    nic->link = link_of(&nic->pcie, nic->pcie.lanes);
    nic->gpu_link = link_of(&nic->pcie, nic->gpu.lanes);
    nic->dma_memory[WS_IN_HOST] = WS_IN_HOST;
    nic->dma_memory[WS_IN_GPU] = staged ? WS_IN_HOST : WS_IN_GPU;
    nic->page_bits[WS_IN_HOST] = ws_highest(nic->host.page);
    nic->page_bits[WS_IN_GPU] = ws_highest(staged ? nic->host.page : nic->gpu.page);
}

ws_status ws_nic_config_read(const ws_config *config, const ws_nic_config **out, ws_error *err)
{
    ws_nic_config *nic = WS_NEW(config->arena, ws_nic_config, 1);

    if (!nic)
        return ws_fail_memory(err);
    for (size_t i = 0; i < WS_LENGTH(schemas); i++)
        WS_TRY(ws_config_read(config, &schemas[i], 0, nic, err));
    WS_TRY(ws_config_read_policy(config, nic->tlb.replacement, nic->processor.clock,
                                 &nic->tlb.replacement_params, err));
    nic->tlb.replacement_loc = ws_config_loc(config, "nic.tlb.replacement");
    WS_TRY(check(config, nic, err));
    derive(nic);
    *out = nic;
    return WS_OK;
}
