description: The Panthera paper's NVM, which is another socket's DRAM, throttled, with the energy of phase-change memory
# Wang et al., PLDI 2019. Its figures are recalled, so estimates.
read_latency: 300ns
sequential_latency: 95%     # estimate: as for remote-socket
write_latency: 300ns
read_bandwidth: 10GB/s
write_bandwidth: 10GB/s
transfer_unit: 64B          # the emulation has none of Optane's write amplification
loaded_latency: 1.38        # estimate: as for remote-socket
mixed_cost: 100%            # estimate: one throttle counts reads and writes
static_w_per_gib: 0         # the paper takes it to be negligible
read_pj_per_bit: 20.05      # derived: DDR4's whole access, with the array's 1.17 (recalled) replaced by the 2.47
write_pj_per_bit: 35.18     # of phase-change memory, and 0.39 by 16.82 (Lee et al., ISCA 2009, second-hand)
endurance: 1e8              # estimate: the usual assumption for phase-change memory
