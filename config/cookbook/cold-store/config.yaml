# A freezer room with one compressor, electric defrost and an energy meter. docs/cookbook.md explains it.
site: { name: Cold store, timezone: Europe/Madrid }

devices:
  plc:
    driver: modbus
    url: tcp://127.0.0.1:5020
    points:
      room_temp:
        <<: &temp { table: input, type: int16, scale: 0.1, unit: °C, invalid: [0x8000] }
        address: 0
        label: Room temperature
      coil_temp: { <<: *temp, address: 1, label: Coil temperature }
      meter: { table: input, address: 2, type: uint32, scale: 0.1, unit: kWh, label: Energy meter }
      door_open: { table: discrete, address: 0, label: Door open }
      compressor:
        table: coil
        address: 0
        label: Compressor
        write: { safe: off, min_on: 2m, min_off: 5m, interlock: not heater }
      heater:
        table: coil
        address: 1
        label: Defrost heater
        write: { safe: off, interlock: coil_temp < 15 and not compressor }
      fans: { table: coil, address: 2, label: Evaporator fans, write: { safe: off } }
  control:
    driver: virtual
    points:
      room_target: { initial: -20, unit: °C, label: Room setpoint, write: { min: -25, max: -15 } }
      warm_limit: { initial: -15, unit: °C, label: Warm limit, write: { min: -18, max: -10 } }
      warm_delay: { initial: 45, unit: min, label: Warm alarm delay, write: { min: 5, max: 90 } }
      defrost_time: { initial: "03:00", label: Defrost time, write: {} }
      defrosting: { initial: off, write: { safe: off } }
      compressor_hours: { on_time: compressor, unit: h, label: Compressor run hours, write: {} }
      compressor_starts: { count: compressor, reset: hourly, label: Compressor starts }
      door_minutes: { on_time: door_open, unit: min, reset: daily, label: Door open time }
      energy_today: { increase: meter, reset: daily, label: Energy today }
      energy_yesterday: { value: previous(energy_today), unit: kWh, label: Energy yesterday }

rules:
  cooling:
    set: compressor
    on_when: room_temp > room_target + 1
    off_when: room_temp < room_target - 1
    enable_when: not defrosting
  defrost:
    trigger: { at: defrost_time }
    steps:
      - { set: defrosting, to: on }
      - { wait: 3m, until: not compressor }
      - { set: heater, to: on }
      - { wait: 30m, until: coil_temp > 8 }
      - { set: heater, to: off }
      # The coil drips.
      - { wait: 3m }
      - { set: defrosting, to: off }
  blowing:
    set: fans
    on_when: not defrosting and not door_open and coil_temp < -5
    on_delay: 10s

alarms:
  room_warm:
    point: room_temp
    above: warm_limit
    deadband: 1
    on_delay: warm_delay
    severity: critical
    message: The freezer is too warm
    on_raise: [{ notify: on_call }]
  door_left_open:
    when: since(not door_open) > "10m"
    on_raise: [{ notify: on_call }]
  short_cycling:
    point: compressor_starts
    above: 6

notifiers:
  on_call: { type: webhook, url: "http://127.0.0.1:8099/on-call", events: [device.lost] }
