# Ten floor plans on which no setting was tuned: the default planner against the paper's POMCP.
worlds: [rooms/t.yaml, rooms/u.yaml, rooms/z.yaml, rooms/cross.yaml, rooms/slanted.yaml,
         rooms/triangle.yaml, rooms/pillars.yaml, rooms/ring.yaml, rooms/door.yaml, rooms/stairs.yaml]
planners:
  - {label: the paper's POMCP, name: pomcp, paper: true}
  - auto
episodes: 200
seed: 2029
