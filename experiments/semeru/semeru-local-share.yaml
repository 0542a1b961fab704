# Semeru against G1 as the local cache shrinks. G1 runs on two swap paths, which parts the kernel's share of the gain
# from the collector's. Each job caches about 30% of the heap.
base: ../../configs/semeru.yaml
cases:
  all-local: {collector: g1, machine.tiers.dram.capacity: 100%}
  g1-block: {collector: g1, machine.base: semeru-paper-block}
  g1: {collector: g1}
  semeru: {}
sweep:
  workload:
    - {name: pagerank}
    - {name: components, edges: 50000000, iterations: 1000}
    - {name: kmeans, points: 28000000, iterations: 5}
    - {name: groupby, records: 120000000, keys: 6000000}
  machine.tiers.dram.capacity: [13%, 25%, 50%, 100%]
baseline: all-local
plots:
  - {x: machine.tiers.dram.capacity, y: slowdown, series: case}
  - {x: machine.tiers.dram.capacity, y: collector_page_faults, series: case}
