# Three pumps on one speed signal that hold a pressure. docs/cookbook.md explains it.
site: { name: Booster station, timezone: Europe/Berlin }

devices:
  plc:
    driver: modbus
    url: tcp://127.0.0.1:5020
    points:
      discharge: { table: input, address: 0, scale: 0.01, unit: bar, invalid: [0xFFFF], label: Discharge pressure }
      suction: { table: input, address: 1, scale: 0.01, unit: bar, invalid: [0xFFFF], label: Suction pressure }
      flow: { table: input, address: 2, scale: 0.1, unit: m³/h, invalid: [0xFFFF], label: Flow }
      speed:
        { table: holding, address: 0, scale: 0.1, unit: "%", label: Drive speed, write: { min: 0, max: 100, safe: 0 } }
      pump1:
        table: coil
        address: 0
        label: Pump 1
        write: &pump { safe: off, min_off: 1m, interlock: suction > 0.2 and discharge < 8 }
      pump2: { table: coil, address: 1, label: Pump 2, write: *pump }
      pump3: { table: coil, address: 2, label: Pump 3, write: *pump }
      pump1_running: { table: discrete, address: 0 }
      pump2_running: { table: discrete, address: 1 }
      pump3_running: { table: discrete, address: 2 }
  control:
    driver: virtual
    points:
      day_pressure: { initial: 5, unit: bar, label: Day pressure setpoint, write: { min: 3, max: 6 } }
      night_pressure: { initial: 4, unit: bar, label: Night pressure setpoint, write: { min: 3, max: 6 } }
      pressure_target: { value: 'if(between("23:00", "05:00"), night_pressure, day_pressure)', unit: bar }
      pumps_wanted: { initial: 1, write: { min: 1, max: 2, safe: 1 } }
      pump1_hours: { on_time: pump1_running, label: Pump 1 run hours, write: {} }
      pump2_hours: { on_time: pump2_running, label: Pump 2 run hours, write: {} }
      pump3_hours: { on_time: pump3_running, label: Pump 3 run hours, write: {} }
      volume_today: { integral: flow, unit: m³, reset: daily, label: Volume today }

rules:
  hold_pressure:
    set: speed
    pid: { measure: discharge, setpoint: pressure_target, gain: 8, integral: 6s, min: 20, ramp: 10s }
    enable_when: pump1_running or pump2_running or pump3_running
  second_pump:
    set: pumps_wanted
    on_when: flow > 80
    off_when: flow < 60
    on_value: 2
    off_value: 1
    on_delay: 10s
    off_delay: 1m
  boosters:
    stage: [pump1, pump2, pump3]
    demand: pumps_wanted
    proof: { pump1: pump1_running, pump2: pump2_running, pump3: pump3_running }
    delay: 30s

alarms:
  low_pressure:
    point: discharge
    below: pressure_target - 1
    on_delay: 2m
    severity: critical
    on_raise: [{ notify: on_call }]
  dry_suction:
    point: suction
    below: 0.25
    deadband: 0.25
    severity: high
    on_raise: [{ notify: on_call }]

notifiers:
  on_call: { type: webhook, url: "http://127.0.0.1:8099/on-call", events: [device.lost, output.failed] }
