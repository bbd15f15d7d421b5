# The default planner in the paper's rooms, and in the same mirrored and turned.
worlds: [room1, room2, room3, rooms/room1-turned.yaml, rooms/room2-turned.yaml, rooms/room3-turned.yaml]
planners: [auto]
episodes: 1000
seed: 2029
