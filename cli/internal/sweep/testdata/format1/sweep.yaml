worlds: [hall.yaml, tiger]
planners: [random, {name: pomcp, iterations: 8, random_rollouts: true}]
episodes: 3
steps: 20
seed: 7
