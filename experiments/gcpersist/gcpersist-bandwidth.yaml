# How much do the schemes depend on the write bandwidth of NVM? The crash comes at the same time in every run.
base: ../../configs/gcpersist.yaml
scale: 128
heap: {size: 8GiB}   # with 4GiB, one task spills at this scale and holds up the others
cases:
  none: {persistence: none, machine.tiers.nvm.write_bandwidth: 12.5GB/s}
  disk-checkpoint: {persistence: disk-checkpoint, machine.tiers.nvm.write_bandwidth: 12.5GB/s}
  espresso: {persistence: espresso}
  gcpersist: {persistence: gcpersist}
sweep:
  machine.tiers.nvm.write_bandwidth: [0.5GB/s, 2.2GB/s, 12.5GB/s]   # one Optane module writes 2.2, and six 12.5
  faults.crash_at: [none, 100ms]
baseline: none
plots:
  - {x: machine.tiers.nvm.write_bandwidth, y: slowdown, series: [case, faults.crash_at], log: x}
  - {x: machine.tiers.nvm.write_bandwidth, y: snapshot_pause_s, series: [case, faults.crash_at], log: x}
  - {x: machine.tiers.nvm.write_bandwidth, y: durable_delay_s, series: [case, faults.crash_at], log: x}
  - {x: machine.tiers.nvm.write_bandwidth, y: recovery_s, series: case, log: x, where: {faults.crash_at: 100ms}}
