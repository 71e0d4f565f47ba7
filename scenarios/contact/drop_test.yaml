# A steel ball is dropped on a rigid anvil, and the contact follows Hertz's law: F = (4/3) E' sqrt(r) depth^1.5.
# Look for: a peak force that dt does not set, and the energy passing into the contact and back. Try --dt 2e-7.
params:
  radius: 0.02
  mass: 7850*4/3*pi*radius^3
  stiffness: 4/3*210e9/(1 - 0.3^2)*sqrt(radius)
  speed: sqrt(2*9.81*0.5)  # after a fall of half a metre
  deepest: (5*mass*speed^2/(4*stiffness))^0.4
dt: 1e-6
duration: 3e-4
integrator: rk4
bodies:
  - {name: anvil, type: static, shape: plane}
  - name: ball
    shape: {type: sphere, radius: radius}
    mass: mass
    position: [0, radius + 1e-4, 0]
    velocity: [0, -speed, 0]
    material: {stiffness: stiffness, exponent: 1.5}
measure:
  depth: {max: radius - ball.y}
  peak_force: {max: "stiffness*max(radius - ball.y, 0)^1.5"}
  contact_time: {mean: "ball.y < radius ? 3e-4 : 0"}
expect:
  # The ball's weight adds 2e-4 to the peak.
  - abs(depth/deepest - 1) < 1e-3
  - abs(peak_force/(stiffness*deepest^1.5) - 1) < 1e-3
  - abs(contact_time - 2.943*deepest/speed) < dt
  - abs(ball.vy/speed - 1) < 1e-3
  - abs(drift) < 1e-5*mass*speed^2
