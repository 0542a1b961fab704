# Do the ratios of hybrid-policies hold at four times the size?
base: ../../configs/panthera.yaml
machine: {tiers: {dram: {capacity: 33%}}}
cases:
  dram-only: {collector: parallel, machine.tiers.dram.capacity: 100%}
  unmanaged: {collector: unmanaged}
  panthera: {collector: panthera}
sweep:
  workload:
    - {name: pagerank}
    - {name: kmeans, points: 50000000, iterations: 10}
  scale: [256, 1024]
baseline: dram-only
plots:
  - {x: scale, y: slowdown, series: case}
