# The experiments of "Optimally Escaping a Room Using POMDPs", and our planners beside them.
worlds: [room1, room2, room3]
planners:
  - {label: "random, paper's actions and override", name: random, paper: true}
  - {label: Baseline, name: baseline, paper: true}
  - {label: QMDP, name: qmdp, paper: true}
  - {label: POMCP, name: pomcp, paper: true}
  - {label: "POMCP, discrete room", name: pomcp, paper: true, discrete: true}
  - {label: ARDESPOT, name: despot, paper: true}
  - {label: "ARDESPOT, no override, 30 trials", name: despot, paper: true, override: false, iterations: 30}
  - {label: our qmdp, name: qmdp}
  - {label: our pomcp, name: pomcp}
  - {label: "our despot, bounds -9 and 1", name: despot, lower: -9, upper: 1}
  - {label: "our despot, rollout bounds", name: despot, lower: rollout, upper: model}
  - {label: "our despot, MDP bounds", name: despot}
  - auto
