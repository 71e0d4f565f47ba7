# A motor hoists a load through two pairs of gears and a rack, against dry friction in the last bearing.
# Look for: all move as one body, whose inertia is each part's times the square of its speed ratio. With
# --set params.torque=2.5 the friction holds the load, and nothing moves.
params:
  torque: 4             # of the motor (N m)
  first: 3              # gear ratios
  second: 4
  radius: 0.1           # of the pinion on the rack (m)
  load: 30              # kg
  grip: 2               # friction of the last bearing (N m)
  ratio: first*second
  # As the motor feels them
  inertia: 0.002 + 0.01/first^2 + (0.05 + load*radius^2)/ratio^2
  surplus: torque - load*9.81*radius/ratio
  rate: (surplus - max(min(surplus, grip/ratio), -grip/ratio))/inertia
dt: 1/1000
duration: 1
integrator: rk4
coordinates: joints
record: {every: 10}
bodies:
  - {name: rotor, mass: 1, inertia: [0.001, 0.001, 0.002]}
  - {name: idler, mass: 2, inertia: [0.005, 0.005, 0.01], position: [0.2, 0, 0]}
  - {name: wheel, mass: 5, inertia: [0.025, 0.025, 0.05], position: [0.5, 0, 0]}
  - {name: rack, mass: load, position: [0.6, 0, 0]}
joints:
  - {name: input, type: hinge, bodies: [world, rotor], axis: [0, 0, 1], motor: {force: torque}}
  - {name: middle, type: hinge, bodies: [world, idler], axis: [0, 0, 1]}
  - {name: output, type: hinge, bodies: [world, wheel], axis: [0, 0, 1], friction: grip}
  - {name: lift, type: slider, bodies: [world, rack], axis: [0, 1, 0]}
couplings:
  # Gears in mesh turn opposite ways.
  - {joints: {input: 1, middle: first}}
  - {joints: {middle: 1, output: second}}
  - {joints: {output: radius, lift: -1}}
expect:
  - abs(input.velocity - rate*t) < 1e-6
  - abs(rack.y - radius/ratio*rate*t^2/2) < 1e-8
  - abs(work.friction + grip*abs(output.position)) < 1e-6
  - abs(drift) < 1e-6
