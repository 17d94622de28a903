given: { air_temp: 15, soil: 30, wind: 10 }
plant:
  soil: { rate: "if(water, 3, -0.01)" }
never:
  - { when: vent > 0 and wind > 50, for: 3s }
  - { when: heater, again_within: 2m }

tests:
  dry soil is watered at six until it is moist:
    start: 2027-03-01T05:59
    steps:
      - expect: water
        within: 61s
      - expect: not water and soil > 50
        within: 8m

  a crash while watering shuts the valve:
    start: 2027-03-01T05:59
    steps:
      - wait: 2m
      - restart: crash
      - expect: not water

  a gust shuts the vent for five minutes:
    given: { air_temp: 30 }
    steps:
      - expect: vent == 100
      - set: { wind: 70 }
      - set: { wind: 10 }
      - expect: vent == 0
        for: 290s
      - expect: vent == 100
        within: 20s
