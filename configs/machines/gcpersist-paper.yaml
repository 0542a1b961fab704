description: A heap in DRAM, and Optane for snapshots, as in the GCPersist paper
# Wu, Chen, Zhu, Zang and Guan, VEE 2020, ran on real Optane DC modules (their abstract). Their processor, capacities
# and disk are not known here, so those are the dram machine's, and estimates.
base: dram
tiers:
  nvm: {device: optane-100}
