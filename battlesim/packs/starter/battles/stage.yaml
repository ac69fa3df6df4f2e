# Three waves. The heroes carry their hp, mana and cooldowns from one to the next.
teams:
  - name: Lantern Company
    units:
      - {template: brannoch, level: 2}
      - {template: quillon, level: 2}
      - {template: issa, level: 2}
      - {template: pell, level: 2}
      - {template: sefa, level: 2}
    spells: [meteor, healing_rain]
  - name: The Sunken Road
    units: [{template: mire_rat}, {template: bog_slime}, {template: mire_rat}]
    waves:
      - [{template: toll_reaver}, {template: toll_reaver}, {template: fen_hexer}]
      - [{template: toll_reaver, level: 2}, {template: moss_troll, level: 3}, {template: fen_hexer, level: 2}]
