description: DDR4 for a quarter of the heap, and a CXL expander for the rest
base: dram
tiers:
  dram: {capacity: 25%}
  cxl:
    device: cxl-expander
    # Estimate: this CPU's prefetcher runs up to 20 lines ahead (recalled), twice what it keeps in flight for DDR4.
    sequential_latency: 50%
