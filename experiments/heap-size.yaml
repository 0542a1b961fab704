# How does GC's share of PageRank's time rise as the heap shrinks?
scale: 8
collector: {name: parallel, threads: 8}
workload: {name: pagerank, storage: MEMORY_AND_DISK}
cases:
  objects: {}
  serialized: {workload.storage: MEMORY_AND_DISK_SER}
  unsafe: {workload.rows: unsafe}
sweep:
  heap.size: {from: 128MiB, to: 4GiB, times: 2}
plots:
  - {x: heap.size, y: gc_percent, series: case}
  - {x: heap.size, y: time_s, series: case}
  - {x: heap.size, y: spilled_bytes, series: case}
