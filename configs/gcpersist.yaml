# PageRank that keeps its links and ranks on NVM, at 1/64 of the stated size.
machine: gcpersist-paper
heap: {size: 4GiB}
collector: {name: parallel, threads: 8}
persistence: gcpersist
workload: {name: pagerank, edges: 16000000, vertices: 800000, iterations: 10}
scale: 64
