# The job that the stores in this folder belong to. They hold the snapshot of its second iteration.
machine: gcpersist-paper
heap: {size: 2MiB}
collector: serial
persistence: {name: gcpersist, timeout: 0s}
workload: {name: lru-churn, slots: 8, operations: 300, iterations: 3}
quantum: 16
