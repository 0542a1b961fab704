# PageRank under Semeru, on its paper's machine with half its paper's heap. The cached links fill about 30% of it.
machine: semeru-paper
scale: 256
heap: {size: 16GiB, compressed_refs: false}
collector: semeru
workload: {name: pagerank, edges: 130000000, vertices: 2000000, iterations: 3, partitions: 16}
