# A cache of small records that keeps replacing its entries, with a quarter of its memory in DRAM and the rest in Optane.
machine: dram-optane
heap: {size: 256MiB, young: 32MiB}
collector: {name: parallel, threads: 8}
workload: {name: lru-churn, slots: 600000, operations: 4000000}
