# Semeru against G1 from 10 to 400 Gbit/s.
base: ../../configs/semeru.yaml
heap: {size: 8GiB}
workload: {name: components, edges: 25000000, vertices: 1000000, iterations: 1000}
cases:
  g1: {collector: g1}
  semeru: {}
sweep:
  machine.network.bandwidth: [10Gbit/s, 100Gbit/s, 400Gbit/s]
baseline: g1
plots:
  - {x: machine.network.bandwidth, y: speedup, series: case}
