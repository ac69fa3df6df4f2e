teams:
  - units: [{template: fighter}]
  - units: [{template: fighter}]
