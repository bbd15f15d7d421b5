# Configuration 1 of "Optimally Escaping a Room Using POMDPs".
walls: [[-25, -20], [-25, 5], [15, 5], [15, -5], [-15, -5], [-15, -20]]
goals: [[[15, -5], [15, 5]]]
stairs: [[[10, -5], [15, -5]]]
grid: {x: [-30, 20], y: [-30, 10]}
