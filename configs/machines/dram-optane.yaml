description: DDR4 for a quarter of the heap, and Optane for the rest
base: dram
tiers:
  dram: {capacity: 25%}
  nvm: {device: optane-100}
