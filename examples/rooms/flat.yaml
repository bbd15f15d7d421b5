# A flat with a stairwell and a dock, and a robot with a real one's faults.
walls: [[0, 0], [8, 0], [8, 5], [0, 5]]
obstacles:
  - [[3, 0], [3.1, 0], [3.1, 3.4], [3, 3.4]]
  - [[3, 4.3], [3.1, 4.3], [3.1, 5], [3, 5]]
  - [[0, 0], [1.6, 0], [1.6, 2], [0, 2]]
  - [[5, 4.2], [7, 4.2], [7, 5], [5, 5]]
goals: [{centre: [7.6, 1], radius: 0.3}]
stairs: [{region: [[3.1, 0], [4.1, 0], [4.1, 1.2], [3.1, 1.2]]}]
robot: {radius: 0.17, max_speed: 0.3, max_turn_rate: 1.5}
dt: 0.1
rewards: {step: -0.01}
real:
  sensors: [lidar]   # or [bumper, cliff, dock]
  delay: 0.1
  inertia: 0.3
  wheel_bias: [0.04, 0.03]
  jitter: 0.2
  dropouts: 0.05
  unmapped:
    - {centre: [6.7, 1.5], radius: 0.25}
    - {centre: [4.5, 3.2], radius: 0.25}
