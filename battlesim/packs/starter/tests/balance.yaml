# A win rate that a patch must not move out of its range. More `runs` measure it more closely.
scenarios:
  Either hero can win the duel:
    battle: ../battles/duel.yaml
    runs: 100
    expect: {win_rate: 20%..80%}
