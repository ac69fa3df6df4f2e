# Stars and gear against a higher level. A team's `level` and `ranks` apply to each unit that gives none of its own.
teams:
  - name: Lantern Company
    level: 2
    ranks: {stars: 2}
    units:
      - {template: brannoch, gear: [{item: warden_mail, level: 3}, warden_ring]}
      - {template: pell, ranks: {stars: 4}}
      - template: issa
        gear:
          - {item: ember_blade, level: 2}
          - {item: ember_ring, add: {speed: 6}, share: {max_hp: 0.04}} # with what was rolled for this one
  - name: Dusk Pact
    level: 4
    units: [{template: aurelle}, {template: vesk}, {template: oduin}]
