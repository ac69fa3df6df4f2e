# Scenarios for `battlesim test`. Each expected number is worked out from the rules, in the comment beside it.
rolls: {hit: true, crit: false, resist: false, variance: false}
content:
  units:
    dummy: {name: Dummy, stats: {max_hp: 1000, speed: 0, def: 0}}

scenarios:
  Cinder can set its target on fire:
    battle:
      teams:
        - units: [{template: issa, stats: {atk: 100}, skills: [cinder]}]
        - units: [{template: dummy}]
    rolls: {chance: true}
    expect:
      after_turn: 1
      units:
        dummy: {hp: 850, statuses: [burn]} # 1000 - 100 * 1.5

  A critical hit deals half as much again:
    battle:
      teams:
        - units: [{template: tamsin, stats: {atk: 100}, skills: [loose]}]
        - units: [{template: dummy}]
    rolls: {crit: a.turns == 2}
    expect:
      after_turn: 2
      events:
        - {event: damage, skill: loose, amounts: [160, 240]} # 100 * 1.6, and then 1.5 times that

  Venom stacks three times and kills:
    battle:
      teams:
        - units: [{template: vesk, stats: {atk: 100}, skills: [nettle_knife]}]
        - units: [{template: dummy}]
    expect:
      - after_turn: 4
        units:
          dummy: {statuses: {venom: 3}}
      - winner: 0
