# Porter's governor: two balls on massless arms fly out as the shaft turns, and two rods lift a weighted sleeve.
# Look for: the arms settle where cos(angle) = (1 + sleeve/ball) g / (rate^2 arm). The start moves the arms out of the
# drawn pose, and the rods carry the sleeve along. Try --set params.rate=15.
params:
  rate: 12              # rad/s
  arm: 0.3              # m
  ball: 1               # kg
  sleeve: 1.5           # kg
  drawn: pi/6           # rad from the shaft
  settled: acos((1 + sleeve/ball)*9.81/(rate^2*arm))
dt: 1/500
duration: 8
integrator: rk4
record: {every: 10}
bodies:
  - {name: shaft, mass: 1, inertia: [0.02, 0.001, 0.02]}
  - {name: collar, mass: sleeve, inertia: [0.002, 0.002, 0.002], position: [0, -2*arm*cos(drawn), 0]}
  - {name: "arm_{i}", repeat: {i: 2}, mass: 0}
  - {name: "ball_{i}", repeat: {i: 2}, shape: {type: sphere, radius: 0.03}, mass: ball,
     position: [(2*i - 1)*arm*sin(drawn), -arm*cos(drawn), 0]}
joints:
  - {name: drive, type: hinge, bodies: [world, shaft], axis: [0, 1, 0], motor: {velocity: rate}, start: {velocity: rate}}
  - {name: travel, type: slider, bodies: [shaft, collar], axis: [0, 1, 0]}
  - {name: "pivot_{i}", repeat: {i: 2}, type: hinge, bodies: [shaft, "arm_{i}"], axis: [0, 0, 2*i - 1],
     reference: drawn, start: {position: 0.7}, spring: {damping: 1}}
  - {repeat: {i: 2}, type: fixed, bodies: ["arm_{i}", "ball_{i}"]}
  - {repeat: {i: 2}, type: distance, bodies: ["ball_{i}", collar]}
expect:
  - abs(pivot_0.position - settled) < 1e-6
  - abs(pivot_1.position - settled) < 1e-6
  - abs(collar.y + 2*arm*cos(settled)) < 1e-6
  - abs(drift) < 1e-6
