description: Semeru's testbed (OSDI 2020), paging over its own RDMA swap path
base: far-memory            # two memory servers and 25% local memory, as in its release (github.com/uclasystem/Semeru)
cpu:                        # two Xeon E5-2640 v3 taken as one socket; recalled, so estimates
  cores: 16
  frequency: 2.6GHz
  llc: 40MiB
tiers:                      # a Haswell Xeon's DRAM, as FD.io's CSIT measured it (github.com/FDio/csit)
  dram: {read_latency: 97.5ns, read_bandwidth: 57.9GB/s, write_bandwidth: 42GB/s}   # the last is an estimate
memory_servers:
  cores: 2                  # the release's launch script starts two tracing threads
  frequency: 1.2GHz         # recalled, so an estimate
network:
  bandwidth: 3.4GB/s        # the payload of 40 Gbit/s InfiniBand; recalled, so an estimate
  latency: 2.6us            # derived: a 4 KiB read takes 3.9 us on ConnectX-3 (second-hand)
