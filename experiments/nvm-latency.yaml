# How much does slower NVM cost, against a machine with DRAM alone?
base: ../configs/lru-churn.yaml
cases:
  dram-only: {machine: dram}
  with-nvm: {machine: dram-optane}
sweep:
  machine.tiers.nvm.read_latency: {from: 150ns, to: 1200ns, times: 2}
baseline: dram-only
plots:
  - {x: machine.tiers.nvm.read_latency, y: time_s, series: case}
