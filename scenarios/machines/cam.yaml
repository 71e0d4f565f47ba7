# A round cam turns off its centre, and lifts a flat follower that a spring holds against it.
# Look for: the follower's travel is a sine, and the motor's torque is the contact force times its lever. With
# --set params.rate=150 the spring is too weak for the speed, and the follower leaves the cam.
params:
  throw: 0.01           # from the shaft to the cam's centre (m)
  rate: 60              # rad/s
  mass: 0.5             # of the follower (kg)
  stiffness: 2000       # N/m
  preload: 0.02         # m
dt: 1/4000
duration: 0.5
integrator: rk4
gravity: [0, 0, 0]
record: {every: 4}
materials: {oiled: {friction: 0}}
bodies:
  - name: cam
    shape: {type: cylinder, radius: 0.04, length: 0.02}
    position: [0, -throw, 0]
    orientation: {axis: [1, 0, 0], angle: pi/2}
    material: oiled
  - name: follower
    shape: {type: box, size: [0.06, 0.02, 0.04]}
    mass: mass
    position: [0, 0.05 - throw, 0]
    material: oiled
joints:
  - {name: shaft, type: hinge, bodies: [world, cam], anchor: [0, 0, 0], axis: [0, 0, 1],
     motor: {velocity: rate}, start: {velocity: rate}}
  - {name: guide, type: slider, bodies: [world, follower], axis: [0, 1, 0], spring: {stiffness: stiffness, rest: -preload}}
measure:
  worst_error: {max: abs(guide.position - throw*(1 - cos(rate*t)))}
  # The effort is a mean over the last step, so it belongs to the time half a step ago.
  torque_error:
    max: abs(shaft.effort - throw*sin(rate*(t - dt/2))*(stiffness*(preload + throw) + (mass*rate^2 - stiffness)*throw*cos(rate*(t - dt/2))))
expect:
  - worst_error < 1e-8
  - torque_error < 1e-4
  - abs(drift) < 1e-7
