# A machine with an unbalanced rotor stands on four rubber mounts, which are stiffer upward than sideways.
# Look for: it sinks by its weight over the mounts' stiffness, and once the start has died away it runs round an
# ellipse. Each axis is a driven oscillator, whose amplitude and lag are known. Try --set params.rate=32 for resonance.
params:
  mass: 200
  rate: 100             # of the rotor (rad/s)
  shake: 0.05*rate^2    # the force of 0.05 kg m of unbalance (N)
  upward: 50000         # of one mount (N/m)
  sideways: 20000
  damping: 600          # of one mount (N s/m)
  sag: mass*9.81/(4*upward)
  # The parts of the dynamic stiffness, k - m w^2 + i c w
  real_x: 4*sideways - mass*rate^2
  real_y: 4*upward - mass*rate^2
  imaginary: 4*damping*rate
dt: 1/2000
duration: 4
integrator: rk4
gravity: [0, -9.81, 0]
record: {every: 10}
bodies:
  - {name: machine, shape: {type: box, size: [1, 0.5, 0.6]}, mass: mass}
forces:
  # The mounts are level with the centre of mass, so shaking does not rock the machine.
  - repeat: {i: 2, k: 2}
    type: bushing
    bodies: [world, machine]
    anchor: [i - 0.5, 0, 0.6*k - 0.3]
    stiffness: [sideways, upward, sideways]
    damping: damping
    angular_stiffness: 100
  - {type: applied, body: machine, force: [shake*cos(rate*t), shake*sin(rate*t), 0]}
measure:
  worst_drift: {max: abs(drift)}
expect:
  - abs(machine.x - shake*(real_x*cos(rate*t) + imaginary*sin(rate*t))/(real_x^2 + imaginary^2)) < 1e-9
  - abs(machine.y + sag - shake*(real_y*sin(rate*t) - imaginary*cos(rate*t))/(real_y^2 + imaginary^2)) < 1e-9
  - worst_drift < 1e-5
