# A rattleback: an ellipsoid with two weights that are set askew, so that its axes of inertia are not those of its hull.
# Look for: spun one way it starts to rock, stops, and turns back. It rolls without slipping, so it keeps its energy.
params: {spin: 3, skew: 0.015}
dt: 1/1000
duration: 5
integrator: rk4
record: {every: 10}
materials:
  rough: {friction: 2}
bodies:
  - {name: table, type: static, shape: {type: plane}, material: rough}
  - name: stone
    material: rough
    shape:
      type: compound
      parts:
        - {shape: {type: ellipsoid, radii: [0.1, 0.015, 0.025]}}
        - {shape: {type: sphere, radius: 0.005}, position: [0.05, 0, skew], density: 19000}
        - {shape: {type: sphere, radius: 0.005}, position: [-0.05, 0, -skew], density: 19000}
    position: [0, 0.015, 0]
    angular_velocity: [0, spin, 0.1]
    velocity: [-0.1*0.015, 0, 0]
measure:
  least_spin: {min: stone.wy}
  worst_drift: {max: abs(drift)}
expect:
  - least_spin < -0.5*spin
  - worst_drift < 1e-6*energy
