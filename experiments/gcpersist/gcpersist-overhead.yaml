# What does each scheme cost a run that never crashes, and how soon is its data durable?
machine: gcpersist-paper
heap: {size: 4GiB}
collector: {name: parallel, threads: 8}
scale: 64
cases:
  none: {persistence: none}
  disk-checkpoint: {persistence: disk-checkpoint}
  espresso: {persistence: espresso}
  gcpersist: {persistence: gcpersist}
sweep:
  workload:
    - {name: pagerank, edges: 16000000, vertices: 800000}
    - {name: components, edges: 4000000, vertices: 800000}
    - {name: kmeans, points: 4000000}
    - {name: svm, points: 4000000}
    - {name: lru-churn, slots: 3200000, operations: 160000000}
baseline: none
plots:
  - {kind: bars, x: workload, y: slowdown, series: case, title: Time against a run without persistence}
  - {kind: bars, x: workload, y: snapshot_pause_s, series: case, title: Time added to pauses}
  - {kind: bars, x: workload, y: durable_delay_s, series: case, title: Delay until data is durable}
