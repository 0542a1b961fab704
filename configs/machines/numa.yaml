description: Two sockets, each with its own DDR4
base: dram
cpu: {sockets: 2}
socket_link:                # the FD.io project's Haswell servers (github.com/FDio/csit)
  latency: 38ns             # 133 to 140 ns to the other socket, against 97.5
  bandwidth: 30.3GB/s
