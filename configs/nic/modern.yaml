# The APEnet+ design on a current FPGA, with PCIe 5. No such card exists: every value is assumed.
include: [apenet.yaml]
nic:
  dma_engines: 16
  send_buffer: 256 KiB
  receive_buffer: 256 KiB
  processor: {clock: 500 MHz, gpu_read: 25 cycles}
  tlb: {entries: 1024, ways: 8, hit_latency: 20 ns, fill: registration, hit_under_miss: true}
  pcie: {generation: 5, lanes: 16, max_payload: 512 B, tags: 256, latency: 200 ns}
  host: {page: 2 MiB, post: 200 ns, copy_rate: 20 GB/s, pin: 2 us}
  gpu: {read_rate: 50 GB/s, read_latency: 500 ns, read_window: 128 KiB, copy_latency: 2 us}
