# Cached data that outgrows the heap: serialize it, or keep it as objects in a second heap? All cases have 16 GiB of
# DRAM for the heap and the page cache. `spilled` is the TeraHeap paper's baseline: objects in the heap as far as they
# fit, and the rest serialized on the device. `serialized` keeps bytes in the heap too.
base: ../../configs/panthera.yaml
machine: {tiers: {dram: {capacity: 100%}}}
heap: {size: 16GiB, young: 4GiB}
cases:
  spilled-ssd: {collector: parallel, workload.storage: MEMORY_AND_DISK}
  serialized-ssd: {collector: parallel, workload.storage: MEMORY_AND_DISK_SER}
  teraheap-ssd: {collector: {name: teraheap, tier: disk, page_cache: 4GiB}, heap.size: 12GiB}
  spilled-nvm: {collector: parallel, workload.storage: MEMORY_AND_DISK, machine.disk.device: panthera-nvm}
  serialized-nvm: {collector: parallel, workload.storage: MEMORY_AND_DISK_SER, machine.disk.device: panthera-nvm}
  teraheap-nvm: {collector: teraheap, machine.disk.device: panthera-nvm}
sweep:
  workload:
    - {name: pagerank, persist_contributions: false, partitions: 32}
    - {name: kmeans, points: 100000000, iterations: 10, partitions: 32}
    - {name: svm, points: 100000000, iterations: 10, partitions: 32}
baseline: spilled-ssd
plots:
  - {x: workload, y: slowdown, series: case}
