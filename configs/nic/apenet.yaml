# The APEnet+ NIC (Ammendola et al., FPT 2013). docs/nic.md derives the calibrated values.
# "Unverified" marks a recollection of the authors' work that we could not check: it is an
# assumption, and must not be quoted as their figure.
nic:
  max_payload: 4 KiB          # assumed (unverified)
  dma_engines: 1              # assumed (unverified)
  send_buffer: 32 KiB         # assumed
  receive_buffer: 32 KiB      # assumed
  eager:
    limit: 65535 B            # assumed: LogGOPSim's default
    buffer: 128 KiB           # assumed
  processor:
    clock: 200 MHz            # assumed (unverified)
    search: 180 cycles        # published: search and a four-level walk take 1.9 us together;
    walk_per_level: 50 cycles #   the split between them is assumed
    search_per_buffer: 6 cycles       # assumed
    dma_setup: 160 cycles     # calibrated: to translation's 70% share of the load
    tlb_fill: 10 cycles       # assumed
    completion: 60 cycles     # assumed
    gpu_read: 100 cycles      # assumed
    request: 100 cycles       # assumed
    registration: 400 cycles  # assumed
    registration_per_page: 20 cycles  # assumed
  tlb:
    enabled: true
    entries: 32               # assumed (unverified)
    ways: 0                   # published: a CAM
    hit_latency: 124 ns       # published
    replacement: lru          # assumed
    fill: miss                # assumed (unverified)
    invalidate: buffer        # assumed
    hit_under_miss: false     # assumed
  pcie:
    generation: 2             # published
    lanes: 8                  # published
    max_payload: 256 B        # assumed
    header: 24 B              # assumed: 64-bit addressing, with framing and checksum
    read_request: 512 B       # assumed
    tags: 32                  # assumed: no extended tags
    latency: 250 ns           # calibrated: with host.read_latency, to the 60% gain
  host:
    page: 4 KiB               # assumed (unverified)
    read_latency: 80 ns       # calibrated: see pcie.latency
    post: 2600 ns             # assumed: a system call, and the driver's translation of the source
    copy_rate: 6 GB/s         # assumed
    pin: 5 us                 # assumed
    pin_per_page: 200 ns      # assumed
  gpu:
    page: 64 KiB              # published: NVIDIA's gdrcopy
    access: peer_to_peer
    read_rate: 1.5 GB/s       # assumed (unverified): a Fermi card
    read_latency: 1300 ns     # assumed (unverified): 1.8 us to the first data, PCIe included
    read_window: 32 KiB       # assumed
    lanes: 16                 # assumed
    copy_latency: 5 us        # assumed
