# How slow may NVM be before placement matters?
base: ../../configs/panthera.yaml
machine: {tiers: {dram: {capacity: 33%}}}
cases:
  dram-only:
    collector: parallel
    machine.tiers.dram.capacity: 100%
    machine.tiers.nvm: {read_latency: 300ns, read_bandwidth: 10GB/s}
  unmanaged: {collector: unmanaged}
  panthera: {collector: panthera}
sweep:
  machine.tiers.nvm.read_latency: [150ns, 300ns, 1200ns]
  machine.tiers.nvm.read_bandwidth: [1GB/s, 10GB/s]
baseline: dram-only
plots:
  - {x: machine.tiers.nvm.read_latency, y: slowdown, series: case}
