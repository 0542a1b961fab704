# What does each of Panthera's parts give? A third of the heap is DRAM, as in the paper's own ablations.
base: ../../configs/panthera.yaml
machine: {tiers: {dram: {capacity: 33%}}}
cases:
  panthera: {}
  no-static-tags: {collector.static_tags: false}
  no-pretenuring: {collector.pretenuring: false}
  no-tag-spreading: {collector.tag_spreading: false}
  no-eager-promotion: {collector.eager_promotion: false}
  no-card-padding: {collector.card_padding: false}
  no-migration: {collector.migration: false}
sweep:
  workload:
    - {name: pagerank}
    - {name: kmeans, points: 50000000, iterations: 10}
baseline: panthera
plots:
  - {x: workload, y: slowdown, series: case}
  - {x: workload, y: pause_total_s, series: case}
