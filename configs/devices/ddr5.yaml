description: Eight DDR5-4800 DIMMs on a Xeon Platinum 8480+
# Esmaili-Dokht et al., MICRO 2024 (github.com/bsc-mem/Mess-Results), unless noted.
read_latency: 116.4ns
sequential_latency: 80%     # estimate: as for DDR4
write_latency: 100ns        # estimate: DDR4's share of the read latency
read_bandwidth: 233.5GB/s
write_bandwidth: 155.6GB/s  # derived from 187.5 GB/s at 51% reads
transfer_unit: 64B
loaded_latency: 1.92        # 223 ns
mixed_cost: 100%            # one bus for both directions
static_w_per_gib: 0.375     # estimates: as for DDR4
read_pj_per_bit: 18.75
write_pj_per_bit: 18.75
