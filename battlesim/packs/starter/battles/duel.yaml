# One against one. With no `seed`, each run is a new fight.
teams:
  - name: Redmane
    units: [{template: korrag}]
  - name: Dawnward
    units: [{template: aurelle}]
