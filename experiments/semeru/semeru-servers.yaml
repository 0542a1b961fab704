# How few and how slow may the memory servers be before offloading stops paying?
base: ../../configs/semeru.yaml
heap: {size: 8GiB}
workload: {name: components, edges: 25000000, vertices: 1000000, iterations: 1000}
cases:
  g1: {collector: g1, machine.memory_servers.count: 2, machine.memory_servers.frequency: 1.2GHz}
  1 server: {machine.memory_servers.count: 1}
  2 servers: {machine.memory_servers.count: 2}
  8 servers: {machine.memory_servers.count: 8}
sweep:
  machine.memory_servers.frequency: [40MHz, 200MHz, 1.2GHz]
baseline: g1
plots:
  - {x: machine.memory_servers.frequency, y: speedup, series: case}
