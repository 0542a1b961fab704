groups:
  spark:
    title: Dataflow jobs beside Spark
    source: Spark 3.5.5, local[2], Kryo
    each: {checksum: 0%, shuffle_records: 0%, shuffle_bytes: 0%, cached_bytes: 10%}
    config:
      heap: {size: 1GiB, young: 320MiB}
      collector: {name: parallel, threads: 2}
      workload: {name: pagerank, partitions: 4, threads: 2}
    series:
      - name: PageRank on 2 million edges
        figures: {shuffle_records: 5308126, shuffle_bytes: 95546268, cached_bytes: 70235160}
      - name: groupByKey
        config: {workload: groupby}
        figures: {checksum: 0x731da735e2f7918a, shuffle_records: 4000000, shuffle_bytes: 72000000, cached_bytes: 140382768}
      - name: join
        config: {workload: join}
        figures: {checksum: 0xf2c319a0f20eb2e5, shuffle_records: 2500000, shuffle_bytes: 45000000}
