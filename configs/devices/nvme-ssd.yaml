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
