# The example's collector against Parallel, with its placement and workload.
machine: dram-optane
heap: {size: 16MiB, verify: true}
collector: {threads: 4}
workload: {name: lists, length: 50000, rounds: 40}
sweep:
  collector: [parallel, semispace]
  placement: [first-touch, slowest-first]
plots:
  - {x: collector, y: time_s, series: placement}
