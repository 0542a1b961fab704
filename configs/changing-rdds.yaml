# A job whose hot RDD changes half-way. Both are tagged for DRAM, which has room for one; see rdds.csv.
machine:
  base: panthera-paper
  cpu: {llc: 256KiB}
  tiers: {dram: {capacity: 35%}}
heap: {size: 16MiB}
collector: panthera
workload:
  name: dataflow
  iterations: 16
  job:
    - early: [{generate: 32000, fields: "key = i, value = 3 * i"}]
    - late: [{generate: 32000, fields: "key = i, value = 5 * i"}]
    - persist: early
    - persist: late
    - count: early
    - count: late
    - repeat: iterations
      do:
        - scaled: [{from: early}, {map_values: value = value * iteration}]
        - persist: scaled
        - count: scaled
        - unpersist: scaled
    - repeat: iterations
      do:
        - shifted: [{from: late}, {map_values: value = value + iteration}]
        - persist: shifted
        - count: shifted
        - unpersist: shifted
    - digest: late
