given: { tank_level: 39, suction: 1.2, stop_loop_closed: on }
plant:
  tank_level: { rate: "if(pump1_running or pump2_running, 18, -6)" }
  pump1_running: { follows: pump1, lag: 2s }
  pump2_running: { follows: pump2, lag: 2s }
never:
  - { when: (pump1 or pump2) and suction < 0.2, for: 3s }
  - { when: pump1, again_within: 2m }
  - { when: pump2, again_within: 2m }

tests:
  the pumps take turns to fill the tank:
    steps:
      - expect: pump1 and not pump2
      - expect: not pump1 and tank_level > 85
        within: 4m
      - expect: pump2 and not pump1
        within: 10m

  the standby takes over from a pump that trips:
    steps:
      - wait: 30s
      - set: { pump1_running: off }
      - expect: pump2 and not pump1 and active(pump1_unproved)
        within: 11s
      - restart: crash
      - expect: pump2 and not pump1
        for: 1m
      - command: write pump1 on
        refused: held

  no pump runs until the well has been back for five minutes:
    steps:
      - set: { suction: 0.1 }
      - set: { suction: 1.2 }
      - expect: not pump1 and not pump2
        for: 299s
      - expect: pump1 or pump2
        within: 2s
