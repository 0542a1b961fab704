description: A local cache for a quarter of the heap, paging over RDMA to two memory servers
base: dram
tiers:
  dram: {capacity: 25%}
memory_servers:             # estimates: the few slow cores that offloading collectors assume
  count: 2
  cores: 2
  frequency: 1.2GHz
  device: ddr4
network:
  bandwidth: 12.5GB/s       # 100 Gbit/s InfiniBand
  latency: 3.4us            # derived: with the page's transfer and the server's DRAM, a 4 KiB read takes 3.8 us
paging:                     # Fastswap, as the Eden project measured it (github.com/eden-farmem/eden-all)
  fault_cost: 2.2us         # a fault served from local memory; over RDMA it takes 6.1 us
  readahead: 8              # Linux's default (second-hand)
  readahead_hit_cost: 1us   # estimate
  clean_eviction: 1.5us     # at most 665,000 faults a second while evicting
  dirty_eviction: 3us       # 331,000 when the pages are dirty
  write_back_stall: 2.9us   # one core's fault takes 9.3 us against 6.4
  clean_contention: 2us     # fitted to its rates on 2 to 8 cores
  dirty_contention: 5.8us
  crowded_from: 9
  crowded_at: 12
  crowded_rate: 70%         # 65% for clean pages and 75% for dirty ones
