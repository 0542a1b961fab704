description: An NVMe flash SSD, like a Samsung 970 Pro
# NVMeVirt's settings for that drive (github.com/snu-csl/nvmevirt), unless noted.
read_latency: 57.3us        # 35.8 us of flash and 21.5 us of firmware
sequential_latency: 100%
write_latency: 50us         # a buffered write on cloud NVMe (github.com/sirupsen/napkin-math)
read_bandwidth: 3.36GB/s
write_bandwidth: 2GB/s      # estimate: three fifths of the read rate, as napkin-math has it
transfer_unit: 4KiB
loaded_latency: 1           # estimate: waiting comes from the shared bandwidth alone
mixed_cost: 100%            # estimate
static_w_per_gib: 0.0001    # estimates, from recalled data-sheet figures: 0.05 W idle for 512 GB,
read_pj_per_bit: 190        # 5.2 W at the peak read rate,
write_pj_per_bit: 330       # 5.2 W at the peak write rate,
endurance: 1200             # and 600 TB written
