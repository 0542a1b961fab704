# Short-lived binary trees beside long-lived data, all in DRAM.
machine: dram
heap: {size: 160MiB, young: 40MiB}
collector: {name: parallel, threads: 8}
workload: {name: gcbench, depth: 18}
