# Twenty cubes stand on one another. None should move.
dt: 1/60
duration: 10
bodies:
  - {name: ground, type: static, shape: {type: box, size: [100, 2, 100]}, position: [0, -1, 0]}
  - {name: "cube_{level}", repeat: {level: 20}, shape: {type: box, size: [1, 1, 1]}, position: [0, level + 0.5, 0]}
