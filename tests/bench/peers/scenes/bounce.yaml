# An elastic ball drops 1 m, and should keep its energy.
dt: 1/1000
duration: 20
integrator: rk4
collision: {impacts: locate}
bodies:
  - {name: ground, type: static, shape: plane, material: {friction: 0, restitution: 1}}
  - name: ball
    shape: {type: sphere, radius: 0.1}
    mass: 1
    position: [0, 1.1, 0]
    material: {friction: 0, restitution: 1}
