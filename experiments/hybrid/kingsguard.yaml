# How many writes does a DRAM nursery keep from NVM, in programs without RDDs?
machine: panthera-paper
heap: {size: 1GiB, young: 16.6667%}
scale: 32
cases:
  dram-only: {collector: parallel, machine.tiers.dram.capacity: 100%}
  nvm-only: {collector: parallel, placement: bind, machine.tiers.dram.capacity: 128KiB}
  kingsguard-n: {collector: kingsguard-n}
  kingsguard-w: {collector: kingsguard-w}
sweep:
  workload:
    - {name: gcbench, depth: 19, rounds: 2}
    - {name: lru-churn, slots: 2000000, operations: 16000000}
baseline: dram-only
plots:
  - {x: workload, y: nvm_wear_bytes, series: case}
  - {x: workload, y: slowdown, series: case}
