given: { room_temp: -20, coil_temp: -25, meter: 7000 }
plant:
  room_temp: { rate: "if(compressor, -0.15, 0.05) + if(door_open, 0.3, 0)" }
  coil_temp: { follows: "if(heater, 25, if(compressor, room_temp - 8, room_temp))", lag: 8m }
  meter: { rate: "if(compressor, 0.1, 0) + if(heater, 0.05, 0)" }
never:
  - { when: compressor and heater, for: 3s }
  - { when: compressor, again_within: 5m }

tests:
  holds the room through a day, with one defrost:
    start: 2027-01-04T00:00
    steps:
      - expect: room_temp < -17 and room_temp > -22 and not heater
        for: 179m
      - expect: heater and not fans
        within: 4m
      - expect: not defrosting
        within: 20m
      - expect: room_temp < -17 and room_temp > -22 and not heater
        for: 21h
      - expect: energy_yesterday > 30 and energy_yesterday < 45
      - expect: compressor_hours > 5 and compressor_hours < 7

  an operator can move the defrost:
    steps:
      - command: write defrost_time 08:10
      - expect: heater
        within: 14m
      - command: write defrost_time late
        refused: invalid_value

  a crash in the middle of a defrost ends it:
    start: 2027-01-04T02:59
    steps:
      - wait: 5m
      - restart: crash
      - expect: not heater and not defrosting

  a door that is left open is told, and then the warm room:
    steps:
      - command: write warm_delay 5
      - set: { door_open: on }
      - expect: active(door_left_open) and not fans
        within: 601s
      - expect: active(room_warm)
        within: 40m
