# One against one. With no `seed`, each run is a new fight.
teams:
  - name: The Floes
    units: [{template: nerith}]
  - name: Dawnward
    units: [{template: aurelle}]
