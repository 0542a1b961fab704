description: Semeru's testbed, swapping through the block layer as its paper's baseline did
base: semeru-paper
paging:
  fault_cost: 9us           # a lower bound: Linux takes over 15 us to swap in from a 6 us device (AIFM, OSDI 2020; second-hand)
  write_back_stall: 9.7us   # estimate: a write takes as much longer than Fastswap's as a read does
