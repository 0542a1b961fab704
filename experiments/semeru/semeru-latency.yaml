# Semeru against G1 on ever slower links.
base: ../../configs/semeru.yaml
heap: {size: 8GiB}
workload: {name: components, edges: 25000000, vertices: 1000000, iterations: 1000}
cases:
  g1: {collector: g1}
  semeru: {}
sweep:
  machine.network.latency: {from: 1us, to: 1ms, times: 10}
baseline: g1
plots:
  - {x: machine.network.latency, y: speedup, series: case}
