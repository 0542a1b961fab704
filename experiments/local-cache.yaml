# How small can the local cache of far memory be, against a machine that holds everything locally?
base: ../configs/lru-churn.yaml
machine: far-memory
cases:
  all-local: {machine.tiers.dram.capacity: 100%}
  paging: {}
sweep:
  machine.tiers.dram.capacity: [13%, 25%, 50%, 75%]
baseline: all-local
plots:
  - {x: machine.tiers.dram.capacity, y: time_s, series: case}
