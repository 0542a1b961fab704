description: Another socket's DDR4, used as a tier
# The FD.io project's Haswell servers (github.com/FDio/csit), unless noted.
read_latency: 139.6ns
sequential_latency: 95%     # estimate
write_latency: 125ns        # estimate: local DDR4 and the 38 ns between sockets
read_bandwidth: 30.3GB/s
write_bandwidth: 24.7GB/s   # Yang et al., FAST 2020 (github.com/NVSL/OptaneStudy)
transfer_unit: 64B
loaded_latency: 1.38        # the same source: 184 ns against 133
mixed_cost: 65%             # estimate: a full-duplex link in front of a shared bus, as for CXL
static_w_per_gib: 0.375     # estimates: as for DDR4
read_pj_per_bit: 18.75
write_pj_per_bit: 18.75
