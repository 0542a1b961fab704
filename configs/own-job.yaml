# A job written out in YAML. It computes what the workload `pagerank` does; docs/own-jobs.md explains the words.
workload:
  name: dataflow
  iterations: 10
  job:
    - links:
        - generate: 2000000
          fields: >
            vertex = uniform(draw(seed, 2 * i), div(100000, scale)),
            target = skewed(draw(seed, 2 * i + 1), div(100000, scale))
        - group_by_key: targets
    - persist: links
    - ranks:
        - from: links
        - map_values: rank = 1.0
    - repeat: iterations
      do:
        - ranks:
            - from: links
            - join: ranks
            - flat_map: vertex = target, rank = rank / size(targets)
              each: target in targets
            - reduce_by_key: sum
              within: 100001
            - map_values: rank = 0.15 + 0.85 * rank
    - collect: ranks
