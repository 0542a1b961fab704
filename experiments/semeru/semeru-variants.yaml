# The order in which memory servers lay objects out, and the released code, in which they do not compact at all.
base: ../../configs/semeru.yaml
heap: {size: 8GiB}
cases:
  depth-first: {}
  breadth-first: {collector.order: breadth-first}
  reclaim-local: {collector.reclaim: local}
sweep:
  workload:
    - {name: pagerank, edges: 65000000, vertices: 1000000}
    - {name: components, edges: 25000000, vertices: 1000000, iterations: 1000}
baseline: depth-first
plots:
  - {x: workload, y: slowdown, series: case}
