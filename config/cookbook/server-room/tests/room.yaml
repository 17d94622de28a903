given: { rack3_temp: 30, rack3_fan: 40, water_valve: on }
never:
  - { when: leak and water_valve, for: 3s }

tests:
  a hot rack gets full fan until it has cooled:
    steps:
      - set: { rack3_temp: 44 }
      - expect: rack3_fan == 100
        within: 6s
      - set: { rack3_temp: 34 }
      - expect: rack3_fan == 60

  a leak keeps the water shut until a reset:
    steps:
      - set: { leak: on }
      - set: { leak: off }
      - command: write water_valve on
        refused: held
      - command: reset water_leak
      - command: write water_valve on
