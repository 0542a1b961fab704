# Panthera and its rivals on the paper's machine, over the iterative jobs and the DRAM's share of the heap.
base: ../../configs/panthera.yaml
cases:
  dram-only: {collector: parallel, machine.tiers.dram.capacity: 100%}
  nvm-only: {collector: parallel, placement: bind, machine.tiers.dram.capacity: 4MiB}
  unmanaged: {collector: unmanaged}
  panthera: {collector: panthera}
  kingsguard-n: {collector: kingsguard-n}
  kingsguard-w: {collector: kingsguard-w}
  teraheap: {collector: teraheap}
  tpp: {collector: parallel, placement: tpp}
  memory-mode: {collector: parallel, placement: memory-mode}
sweep:
  workload:
    - {name: pagerank}
    - {name: components, edges: 100000000, vertices: 20000000, iterations: 5}
    - {name: kmeans, points: 50000000, iterations: 10}
  machine.tiers.dram.capacity: [25%, 33%, 50%]
baseline: dram-only
plots:
  - {x: machine.tiers.dram.capacity, y: slowdown, series: case}
  - {x: machine.tiers.dram.capacity, y: energy_ratio, series: case}
  - {x: workload, y: nvm_wear_bytes, series: case, where: {machine.tiers.dram.capacity: 33%}}
