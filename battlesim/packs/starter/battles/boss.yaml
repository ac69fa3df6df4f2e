# A boss in three phases. Left to themselves the heroes usually lose: answer Ashfall with Thunderclap or Aegis.
teams:
  - name: Lantern Company
    units:
      - {template: aurelle, level: 3}
      - {template: korrag, level: 3}
      - {template: tamsin, level: 3}
      - {template: nerith, level: 3}
      - {template: maelis, level: 3}
    spells: [meteor, healing_rain, thunderclap, aegis]
  - name: The Ashen Court
    units: [{template: cinder_regent}]
