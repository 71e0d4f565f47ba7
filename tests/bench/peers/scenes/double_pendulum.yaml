# Two like rods are let go from the level.
dt: 1/1000
duration: 1
integrator: rk4
bodies:
  - name: "rod_{i}"
    repeat: {i: 2}
    shape: {type: box, size: [1, 0.05, 0.05]}
    mass: 1
    collide: false
    position: [i + 0.5, 0, 0]
joints:
  - {type: hinge, bodies: [world, rod_0], anchor: [0, 0, 0], axis: [0, 0, 1]}
  - {type: hinge, bodies: [rod_0, rod_1], anchor: [1, 0, 0], axis: [0, 0, 1]}
