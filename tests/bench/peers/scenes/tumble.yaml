# A free slab spins nearly about its middle axis of inertia, and so turns over again and again.
dt: 1/1000
duration: 5
integrator: rk4
gravity: [0, 0, 0]
bodies:
  - {name: slab, shape: {type: box, size: [0.2, 0.6, 1]}, mass: 1, angular_velocity: [0.05, 5, 0.05]}
