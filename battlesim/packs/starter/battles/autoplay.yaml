# The boss again, with a commander casting the heroes' spells. Try `slow` in place of `sharp`.
teams:
  - name: Lantern Company
    units:
      - {template: aurelle, level: 3}
      - {template: korrag, level: 3}
      - {template: tamsin, level: 3}
      - {template: nerith, level: 3}
      - {template: maelis, level: 3}
    spells: [meteor, healing_rain, thunderclap, aegis]
    commander: sharp
  - name: The Ashen Court
    units: [{template: cinder_regent}]
