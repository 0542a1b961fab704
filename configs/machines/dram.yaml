description: One Xeon Platinum 8260 socket with DDR4
cpu:
  cores: 24                 # the host of Yang et al., FAST 2020 (github.com/NVSL/OptaneStudy)
  frequency: 2.4GHz         # its base clock, caches and their latency are recalled, so estimates
  core_cache: 1MiB
  llc: 36608KiB
  llc_latency: 20ns
  independent_lines: 10     # ten pointer chains run 9.2 times as fast as one (github.com/lemire/testingmlp)
  streamed_lines: 10        # derived from Yang et al.: one core reads 7.4 GB/s at 81 ns, which is 9.4 lines
  written_lines: 6          # derived from Yang et al.: one core writes 4.3 GB/s at 87 ns
  evicted_lines: 48         # estimate: the miss buffers of the second-level cache
tiers:
  dram: {device: ddr4}
disk: {device: nvme-ssd}
