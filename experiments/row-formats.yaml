# What do objects, serialized caching and Tungsten's rows cost in GC time, footprint and shuffle time?
scale: 8
heap: {size: 1GiB}
collector: {name: parallel, threads: 8}
workload: pagerank
cases:
  objects: {}
  kryo: {workload.storage: MEMORY_ONLY_SER}
  java: {workload.storage: MEMORY_ONLY_SER, workload.serializer: java}
  unsafe: {workload.rows: unsafe}
  unsafe-offheap: {workload.rows: unsafe-offheap}
sweep:
  workload: [pagerank, groupby, kmeans]
baseline: objects
plots:
  - {x: workload, y: time_s, series: case}
  - {x: workload, y: pause_total_s, series: case}
  - {x: workload, y: cached_bytes, series: case}
  - {x: workload, y: shuffle_s, series: case}
