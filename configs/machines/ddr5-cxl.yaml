description: A Sapphire Rapids socket with DDR5 for a quarter of the heap, and a CXL expander for the rest
base: dram
cpu:
  cores: 56                 # a Xeon Platinum 8480+; its figures are recalled, so estimates
  frequency: 2GHz
  core_cache: 2MiB
  llc: 105MiB
  llc_latency: 33ns
  independent_lines: 16
  streamed_lines: 43        # derived from Tang et al., EuroSys 2024: two threads draw 20.7 GB/s at 270 ns
  written_lines: 16
tiers:
  dram: {device: ddr5, capacity: 25%}
  cxl: {device: cxl-expander}
