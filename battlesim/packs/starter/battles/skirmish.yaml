# Five heroes against five.
teams:
  - name: Lantern Company
    units:
      - {template: brannoch}
      - {template: korrag}
      - {template: tamsin}
      - {template: issa}
      - {template: maelis}
  - name: Dusk Pact
    units:
      - {template: aurelle}
      - {template: quillon}
      - {template: vesk}
      - {template: nerith}
      - {template: oduin}
