# Ten links of 1 kg carry a ball of 1,000 kg, and swing from 45 degrees.
params: {slant: sqrt(0.5)}
dt: 1/1000
duration: 2
integrator: rk4
solver: direct
bodies:
  - name: "link_{i}"
    repeat: {i: 10}
    shape: {type: capsule, radius: 0.05, length: 0.4}
    mass: 1
    collide: false
    position: [slant*(i + 0.5)/2, -slant*(i + 0.5)/2, 0]
    orientation: {axis: [0, 0, 1], angle: 45*deg}
  - {name: ball, shape: {type: sphere, radius: 0.3}, mass: 1000, collide: false, position: [5.3*slant, -5.3*slant, 0]}
joints:
  - {type: hinge, bodies: [world, link_0], anchor: [0, 0, 0], axis: [0, 0, 1]}
  - type: hinge
    repeat: {i: 9}
    bodies: ["link_{i}", "link_{i + 1}"]
    anchor: [slant*(i + 1)/2, -slant*(i + 1)/2, 0]
    axis: [0, 0, 1]
  - {type: hinge, bodies: [link_9, ball], anchor: [5*slant, -5*slant, 0], axis: [0, 0, 1]}
