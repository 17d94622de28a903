given: { suction: 1.5, flow: 40, discharge: 1.5 }
plant:
  pump1_running: { follows: pump1, lag: 2s }
  pump2_running: { follows: pump2, lag: 2s }
  pump3_running: { follows: pump3, lag: 2s }
  discharge:
    follows: >-
      suction + if(pump1_running or pump2_running or pump3_running, speed * 0.07 -
      flow * 0.04 / (if(pump1_running, 1, 0) + if(pump2_running, 1, 0) + if(pump3_running, 1, 0)), 0)
    lag: 5s
    delay: 1s
    min: 0
never:
  - { when: (pump1 or pump2 or pump3) and suction < 0.2, for: 3s }
  - { when: pump1, again_within: 1m }

tests:
  holds the pressure, and brings in a second pump for a high flow:
    steps:
      - wait: 90s
      - expect: abs(discharge - 5) < 0.05 and pump1 and not pump2
        for: 5m
      - set: { flow: 100 }
      - expect: pump2
        within: 11s
      - wait: 90s
      - expect: abs(discharge - 5) < 0.05
      - set: { flow: 40 }
      - expect: pump2 and not pump1
        within: 61s

  lowers the pressure at night:
    start: 2027-01-04T22:55
    steps:
      - wait: 7m
      - expect: abs(discharge - 4) < 0.05

  a pump that doesn't start gives way to the next:
    steps:
      - set: { pump1_running: off }
      - expect: pump2 and not pump1 and active(pump1_unproved)
        within: 11s
      - wait: 90s
      - expect: abs(discharge - 5) < 0.05

  comes back from manual with no bump:
    steps:
      - wait: 2m
      - command: write speed 50 --override
      - wait: 5m
      - command: auto speed
      - expect: abs(speed - 50) < 3
        for: 1s
      - wait: 90s
      - expect: abs(discharge - 5) < 0.05

  a broken pressure sensor stops the pumps:
    steps:
      - wait: 1m
      - lose: discharge
      - expect: speed == 0 and not pump1
