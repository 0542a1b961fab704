# The comparison of hybrid-policies, with Optane or a CXL expander in place of the paper's emulated NVM.
base: ../../configs/panthera.yaml
machine: {tiers: {dram: {capacity: 33%}}}
cases:
  dram-only: {collector: parallel, machine.tiers.dram.capacity: 100%}
  slow-only: {collector: parallel, placement: bind, machine.tiers.dram.capacity: 4MiB}
  unmanaged: {collector: unmanaged}
  panthera: {collector: panthera}
  kingsguard-n: {collector: kingsguard-n}
  kingsguard-w: {collector: kingsguard-w}
  teraheap: {collector: teraheap}
  tpp: {collector: parallel, placement: tpp}
  memory-mode: {collector: parallel, placement: memory-mode}
sweep:
  machine.tiers.nvm.device: [optane-100, cxl-expander]
baseline: dram-only
plots:
  - {x: machine.tiers.nvm.device, y: slowdown, series: case}
  - {x: machine.tiers.nvm.device, y: energy_ratio, series: case}
