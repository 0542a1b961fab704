# The set-up in which SparkJobs.java is measured: local[2], four partitions, and two parallel GC threads.
heap: {size: 1GiB, young: 320MiB}
collector: {name: parallel, threads: 2}
workload: {name: pagerank, partitions: 4, threads: 2}
