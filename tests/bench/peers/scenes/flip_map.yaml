# Two thin rods of 1 m and 1 kg start at rest, at these angles from straight down, and swing until one passes the top.
params: {upper_angle: 0, lower_angle: 0}
dt: 1/100
duration: 10
integrator: rk4
coordinates: joints
bodies:
  - {name: "rod_{i}", repeat: {i: 2}, mass: 1, inertia: [1/12, 1/10000, 1/12], position: [0, -i - 0.5, 0]}
joints:
  - name: pivot
    type: hinge
    bodies: [world, rod_0]
    anchor: [0, 0, 0]
    axis: [0, 0, 1]
    start: {position: upper_angle}
  - name: knee
    type: hinge
    bodies: [rod_0, rod_1]
    anchor: [0, -1, 0]
    axis: [0, 0, 1]
    start: {position: lower_angle - upper_angle}
stop_when: max(abs(pivot.position), abs(pivot.position + knee.position)) > pi
measure: {end_time: t}
