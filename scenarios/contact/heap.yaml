# A loose column of 500 round grains collapses on a rough floor. Rolling friction stands in for real grains' corners.
# Look for: a cone at about the angle of dry sand, which falls asleep. With --set params.rolling=0 the grains roll away.
params:
  r: 0.01
  rolling: 0.3*r
  side: 5
  layers: 20
  gap: 2.3*r
  grains: side^2*layers
  grain_volume: 4/3*pi*r^3
  heap_volume: grains*grain_volume/0.55  # loosely packed
dt: 1/500
duration: 3
solver: sequential_impulse
sleep: true
record: {every: 20, contacts: false}
materials:
  sand: {friction: 0.7, rolling_friction: rolling, spinning_friction: rolling/2}
bodies:
  - {name: floor, type: static, shape: plane, material: sand}
  - name: "grain_{layer}_{i}_{k}"
    repeat: {layer: layers, i: side, k: side}
    shape: {type: sphere, radius: r}
    position:
      - gap*(i - side/2 + mod(layer, 2)/2) + random(-0.1, 0.1)*r
      - gap*(layer + 0.5)
      - gap*(k - side/2 + mod(layer, 2)/2) + random(-0.1, 0.1)*r
    material: sand
measure:
  # A cone's centre of mass is at a quarter of its height h, and its volume is pi h^3 / (3 tan^2 angle).
  angle: 180/pi*atan(sqrt(pi*(4*potential/(1000*grain_volume*grains*9.81))^3/(3*heap_volume)))
expect:
  - angle > 22 && angle < 35
  - kinetic == 0
