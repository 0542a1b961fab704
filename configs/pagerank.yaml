# Spark's PageRank on 500,000 generated edges. For a graph of your own, add `input: graph.txt` to the workload.
heap: {size: 256MiB}
collector: {name: parallel, threads: 8}
workload: {name: pagerank, edges: 500000, vertices: 25000, iterations: 10, storage: MEMORY_ONLY}
