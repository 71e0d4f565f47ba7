# A cube of 1,000 kg rests on one of 1 kg. Neither should move.
dt: 1/60
duration: 5
solver: direct
bodies:
  - {name: ground, type: static, shape: {type: box, size: [100, 2, 100]}, position: [0, -1, 0]}
  - {name: light, shape: {type: box, size: [1, 1, 1]}, mass: 1, position: [0, 0.5, 0]}
  - {name: heavy, shape: {type: box, size: [1, 1, 1]}, mass: 1000, position: [0, 1.5, 0]}
