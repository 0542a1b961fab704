# How long does PageRank take to get back to where it crashed?
base: ../../configs/gcpersist.yaml
scale: 128
heap: {size: 8GiB}   # with 4GiB, one task spills at this scale and holds up the others
cases:
  none: {persistence: none}
  disk-checkpoint: {persistence: disk-checkpoint}
  espresso: {persistence: espresso}
  gcpersist: {persistence: gcpersist}
sweep:
  faults.crash_at: {from: 15%, to: 90%, step: 25%}
baseline: none
plots:
  - {x: faults.crash_at, y: recovery_s, series: case, title: Recovery time}
  - {x: faults.crash_at, y: time_s, series: case, title: The whole run with its crash}
