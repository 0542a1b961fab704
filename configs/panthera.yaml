# PageRank as the Panthera paper has it, on its machine and with its heap, at 1/1024 of the size.
machine:
  base: panthera-paper
  cpu: {core_cache: 4MiB, llc: 64MiB}   # the least that this scale allows
heap: {size: 64GiB, young: 16.6667%}
collector: panthera
workload: {name: pagerank, edges: 200000000, vertices: 10000000, iterations: 5, persist_contributions: true}
scale: 1024
