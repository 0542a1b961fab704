description: The Panthera paper's socket, with DRAM for a quarter of the heap and emulated NVM for the rest
# Wang et al., PLDI 2019. Its figures are recalled, so estimates.
base: dram
cpu:
  cores: 8                  # a Xeon E7-4809 v3
  frequency: 2GHz
  core_cache: 256KiB
  llc: 20MiB
tiers:
  dram: {capacity: 25%, read_latency: 120ns, write_latency: 120ns, read_bandwidth: 30GB/s, write_bandwidth: 30GB/s}
  nvm: {device: panthera-nvm}
