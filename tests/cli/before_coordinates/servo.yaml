# out/ beside this file is the first half of a sweep, from before results had `coordinates` and /joints/effort:
#   physim sweep servo.yaml --vary steps=20,30 -o out --shard 0/2
# Every later release must open and resume it, so it is never made again.
dt: 1/100
steps: 20
record: {every: 10}
bodies:
  - {name: arm, mass: 2, inertia: [0.1, 0.1, 0.1], position: [0.5, 0, 0]}
  - {name: bob, mass: 1, inertia: [0.1, 0.1, 0.1], position: [1, -0.5, 0]}
joints:
  - {name: shoulder, type: hinge, bodies: [world, arm], anchor: [0, 0, 0], axis: [0, 0, 1], motor: {velocity: 0}}
  - {name: hook, type: hinge, bodies: [arm, bob], anchor: [1, 0, 0], axis: [0, 0, 1]}
