# Does Semeru's lead over G1 depend on the scale?
base: ../../configs/semeru.yaml
cases:
  g1: {collector: g1}
  semeru: {}
sweep:
  workload:
    - {name: components, edges: 50000000, iterations: 1000}
    - {name: kmeans, points: 28000000, iterations: 5}
  scale: [256, 64]
baseline: g1
plots:
  - {x: scale, y: speedup, series: case}
