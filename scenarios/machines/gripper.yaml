# One motor closes two fingers on a block, through a coupling that keeps them symmetric, and the wrist then lifts it.
# Look for: each finger presses with half the motor's force, and friction on two faces carries the block. With
# --set params.squeeze=15 that is less than its weight, and the fingers slide up past it.
params:
  squeeze: 40           # of the motor (N)
  rise: 0.1             # m
dt: 1/1000
duration: 1.5
record: {every: 5}
materials: {pad: {friction: 0.5}}
bodies:
  - {name: table, type: static, shape: {type: plane}}
  - {name: block, shape: {type: box, size: [0.06, 0.1, 0.06]}, mass: 1, position: [0, 0.05, 0], material: pad}
  - {name: hand, mass: 2, inertia: [0.01, 0.01, 0.01], position: [0, 0.15, 0]}
  - {name: "finger_{i}", repeat: {i: 2}, shape: {type: box, size: [0.02, 0.06, 0.04]}, mass: 0.1,
     position: [0.1*i - 0.05, 0.06, 0], material: pad}
joints:
  - {name: wrist, type: slider, bodies: [world, hand], axis: [0, 1, 0],
     motor: {position: "rise*(1 - cos(pi*max(t - 0.5, 0)))/2"}}
  - {name: left, type: slider, bodies: [hand, finger_0], axis: [1, 0, 0], spring: {damping: 200}, motor: {force: squeeze}}
  - {name: right, type: slider, bodies: [hand, finger_1], axis: [1, 0, 0]}
couplings:
  - {joints: {left: 1, right: 1}}
expect:
  - abs(left.position - 0.01) < 1e-6
  - abs(block.y - 0.05 - rise) < 1e-4
  - abs(work.motor - (squeeze*0.01 + 3.2*9.81*rise)) < 0.01
  # At the top, the wrist slows all that it carries by rise pi^2 / 2.
  - abs(wrist.effort - 3.2*(9.81 - rise*pi^2/2)) < 0.01
