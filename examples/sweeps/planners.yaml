# How much does POMCP gain from more search? Paths are relative to this file.
worlds: [room1, ../rooms/kitchen.yaml]
planners:
  - baseline # the others are compared with the first
  - {name: pomcp, iterations: [100, 1000]}
episodes: 50
seed: 1
