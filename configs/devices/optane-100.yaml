description: Six interleaved Optane 100 modules on a Xeon Platinum 8260
# Yang, Kim, Hoseinzadeh, Izraelevitz and Swanson, FAST 2020 (github.com/NVSL/OptaneStudy).
read_latency: 305ns
sequential_latency: 72.8%   # derived: one core streams 2.88 GB/s with 10 lines in flight
write_latency: 90.4ns       # non-temporal store and fence
read_bandwidth: 37.6GB/s
write_bandwidth: 12.5GB/s   # non-temporal stores
transfer_unit: 256B         # random 64 B stores put 0.245 useful bytes in each byte written
loaded_latency: 1.6         # 260 ns against 164
mixed_cost: 100%            # 1:1 traffic runs at half the read rate
crowded_from: 6
crowded_at: 24
crowded_bandwidth: 60%      # 7.5 GB/s at 24 threads
static_w_per_gib: 0.016     # estimate: a 256 GB module idles at 4 W
read_pj_per_bit: 212        # estimate: the rest of a module's 15 W budget at its peak of 6.5 GB/s
write_pj_per_bit: 625       # estimate: the same at 2.2 GB/s
endurance: 2.3e6            # 292 PB written (second-hand) to a 128 GB module (recalled), so an estimate
