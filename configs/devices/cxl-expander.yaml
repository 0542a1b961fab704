description: An ASIC CXL memory expander on the same socket
# Tang et al., EuroSys 2024 (github.com/bytedance/eurosys24-artifacts), unless noted.
read_latency: 250.4ns
sequential_latency: 100%    # estimate: the link dominates
write_latency: 100ns        # estimate: the host's queue accepts the write, as for DDR5
read_bandwidth: 48GB/s
write_bandwidth: 47GB/s     # non-temporal stores
transfer_unit: 64B
loaded_latency: 2.05        # 512 ns at 47 GB/s
mixed_cost: 65%             # derived from 54.1 GB/s at two reads to one write
static_w_per_gib: 0.375     # estimate: as for DDR4, without the controller
read_pj_per_bit: 30.15      # derived: DDR4's 18.75 and a PCIe 5 transceiver's 11.4 (second-hand)
write_pj_per_bit: 30.15
other_socket_latency: 197ns # derived: 485 ns from the other socket, of which the link takes 38
