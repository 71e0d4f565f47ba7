# out/ is what release 1 left of: physim sweep fall.yaml --vary steps=20,30 -o out --summary-only --shard 0/2
dt: 0.01
steps: 20
bodies:
  - {name: stone, mass: 1}
