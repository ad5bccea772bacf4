/* The parameters of the `nic` section, and what follows from them. */
#ifndef WS_NIC_CONFIG_H
#define WS_NIC_CONFIG_H

#include "nic/nic.h"
#include "nic/pcie.h"
#include "nic/tlb.h"

/* Costs are in the processor's own cycles. */
typedef struct {
    uint64_t clock;
    uint32_t search, search_per_buffer, walk_per_level, tlb_fill, dma_setup;
    uint32_t completion, gpu_read, request, registration, registration_per_page;
} ws_processor_config;

typedef struct {
    uint32_t generation, lanes, max_payload, header, read_request, tags;
    ws_time latency;
} ws_pcie_config;

typedef struct {
    uint64_t page, copy_rate;
    ws_time post, read_latency, pin, pin_per_page;
} ws_nic_host_config;

typedef enum { WS_GPU_PEER_TO_PEER, WS_GPU_STAGED } ws_gpu_access;

typedef struct {
    uint64_t page, read_rate, read_window;
    ws_gpu_access access;
    uint32_t lanes;
    ws_time read_latency, copy_latency;
} ws_nic_gpu_config;

struct ws_nic_config {
    uint32_t max_payload, dma_engines;
    uint64_t send_buffer, receive_buffer, eager_limit, eager_buffer;
    ws_processor_config processor;
    ws_tlb_config tlb;
    ws_pcie_config pcie;
    ws_nic_host_config host;
    ws_nic_gpu_config gpu;

    ws_clock clock; /* the processor's */
    ws_pcie_link link, gpu_link;
    /* By where a buffer lies: the memory that DMA reaches, and its page size. They differ from the
     * buffer's own when the GPU is staged through the host. */
    ws_memory_kind dma_memory[WS_MEMORIES];
    uint32_t page_bits[WS_MEMORIES];
};

#endif
