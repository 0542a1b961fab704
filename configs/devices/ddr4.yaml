description: Six DDR4-2666 DIMMs on a Xeon Platinum 8260
# Yang, Kim, Hoseinzadeh, Izraelevitz and Swanson, FAST 2020 (github.com/NVSL/OptaneStudy), unless noted.
read_latency: 101.5ns
sequential_latency: 80.2%   # 81.4 ns
write_latency: 86.9ns       # non-temporal store and fence
read_bandwidth: 105.6GB/s
write_bandwidth: 76.8GB/s   # non-temporal stores
transfer_unit: 64B
loaded_latency: 1.75        # 158 ns against 90 on six DDR4-2933 DIMMs (github.com/bsc-mem/Mess-Results)
mixed_cost: 100%            # one bus for both directions
static_w_per_gib: 0.375     # Crucial's rule of thumb, 3 W for 8 GB (second-hand); it includes some activity
read_pj_per_bit: 18.75      # the middle of 16.5 to 21 for a whole access with its I/O (second-hand)
write_pj_per_bit: 18.75
