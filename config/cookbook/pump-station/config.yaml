# Two pumps, duty and standby, that keep a tank filled. docs/cookbook.md explains it.
site: { name: Pump station, timezone: Europe/Berlin }

devices:
  plc:
    driver: modbus
    url: tcp://127.0.0.1:5020
    points:
      tank_level: { table: input, address: 0, scale: 0.1, unit: "%", invalid: [0xFFFF], label: Tank level }
      suction: { table: input, address: 1, scale: 0.01, unit: bar, label: Suction pressure }
      pump1:
        { table: coil, address: 0, label: Pump 1, write: &pump { safe: off, interlock: suction > 0.2, min_off: 2m } }
      pump2: { table: coil, address: 1, label: Pump 2, write: *pump }
      pump1_running: { table: discrete, address: 0 }
      pump2_running: { table: discrete, address: 1 }
      # Wired so that a cut cable reads as pressed.
      stop_loop_closed: { table: discrete, address: 2 }
  control:
    driver: virtual
    points:
      start_level: { initial: 40, unit: "%", write: { min: 20, max: 60 } }
      stop_level: { initial: 85, unit: "%", write: { min: 70, max: 95 } }
      filling: { initial: off, write: { safe: off } }

estop:
  when: not stop_loop_closed

rules:
  level_control:
    set: filling
    on_when: tank_level < start_level
    off_when: tank_level > stop_level
  pumps:
    stage: [pump1, pump2]
    demand: filling
    proof: { pump1: pump1_running, pump2: pump2_running }
    rotate: each_start

alarms:
  well_dry:
    point: suction
    below: 0.25
    deadband: 0.25
    off_delay: 5m
    severity: high
    message: The well is dry
    on_raise: [{ set: pump1, to: off }, { set: pump2, to: off }, { notify: on_call }]
  tank_low:
    point: tank_level
    below: 15
    deadband: 5
    severity: critical
    on_raise: [{ notify: on_call }]
  level_sensor_lost:
    when: age(tank_level) > "1m"
    on_raise: [{ notify: on_call }]

notifiers:
  on_call: { type: webhook, url: "http://127.0.0.1:8099/on-call", events: [device.lost, output.failed, estop.engaged] }
