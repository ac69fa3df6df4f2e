# Played by hand: `battlesim play`, or `battlesim demo --live`. Defeat the Lampsnuffer before his third Eclipse.
# His acolytes shield and heal him, a stun stops an Eclipse, and the reserves can reach the back row.
teams:
  - name: Lantern Company
    manual: true
    passives: [lanternborn]
    units:
      - {template: brannoch, skills: [unbroken_gate, hold_the_line, shield_bash]}
      - {template: korrag, skills: [thrown_axe, red_harvest, hew]}
      - {template: nerith, skills: [glacier, deep_freeze, whiteout, icicle]}
      - {template: maelis, skills: [spring_tide, high_tide, mend, spray]}
    reserves:
      - {template: tamsin, skills: [heartseeker, hunters_mark, loose]}
      - {template: issa, skills: [wildfire, firestorm, cinder]}
  - name: The Snuffers
    units:
      - {template: toll_reaver, level: 5}
      - {template: gloom_acolyte}
      - {template: lampsnuffer}
      - {template: gloom_acolyte}
    reserves: [{template: toll_reaver, level: 5}]
