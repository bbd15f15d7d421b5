# A kitchen with an island, a door to leave by, and steps down to the cellar.
walls: [[0, 0], [6, 0], [6, 3], [4.5, 4.5], [0, 4.5]]
obstacles:
  - [[2, 1.8], [3.6, 1.8], [3.6, 2.7], [2, 2.7]]
goals:
  - [[6, 0.8], [6, 2.2]]
stairs:
  - [[0.5, 4.5], [1.3, 4.5]]
robot: {radius: 0.17, max_speed: 0.8, max_turn_rate: 1.5}
