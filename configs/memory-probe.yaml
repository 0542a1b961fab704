# One thread chases pointers through Optane, which gives back the device's idle latency.
machine: dram-optane
placement: {name: bind, tier: nvm}
workload: {name: memory-probe, pattern: chase, threads: 1, size: 256MiB}
