# A greenhouse with a heater, a roof vent and a drip line. docs/cookbook.md explains it.
site: { name: Greenhouse, timezone: Europe/Berlin }

devices:
  house:
    driver: modbus
    url: tcp://127.0.0.1:5020
    poll: 2s
    points:
      air_temp:
        { table: input, address: 0, type: int16, scale: 0.1, unit: °C, invalid: [0x8000], label: Air temperature }
      soil: { table: input, address: 1, unit: "%", label: Soil moisture }
      wind: { table: input, address: 2, unit: km/h }
      vent:
        table: holding
        address: 0
        unit: "%"
        write: { min: 0, max: 100, safe: 0, interlock: 'max(wind, "5m") < 50' }
      heater: { table: coil, address: 0, write: { safe: off, min_on: 2m, min_off: 2m } }
      water: { table: coil, address: 1, aliases: [irrigation], write: { safe: off } }
  climate:
    driver: virtual
    points:
      heat_by_day: { initial: 18, unit: °C, write: { min: 10, max: 22, auto: true } }
      heat_by_night: { initial: 12, unit: °C, write: { min: 5, max: 18, auto: true } }
      daytime: { value: 'between("07:00", "20:00")' }
      # Shut at 24 °C and wide open at 29, in steps of a fifth, which spares the motor.
      vent_wanted: { value: 'curve(floor(avg(air_temp, "2m")), 24, 0, 29, 100)', unit: "%" }

rules:
  heating:
    set: heater
    on_when: (daytime and air_temp < heat_by_day) or air_temp < heat_by_night
    off_when: air_temp > heat_by_day + 2 or (not daytime and air_temp > heat_by_night + 2)
  venting:
    set: vent
    to: { value: vent_wanted }
  watering:
    trigger: { at: "06:00" }
    steps:
      - if: soil < 35
        then:
          - { set: water, to: on }
          - { wait: 20m, until: soil > 50 }
          - { set: water, to: off }
          - log: Watered up to {{soil}}.
    on_failure: [{ set: water, to: off }, { notify: grower }]

alarms:
  frost:
    point: air_temp
    below: 4
    deadband: 2
    severity: critical
    message: Frost is near
    runbook: Check the heater's fuel, and that the vent has shut.
    on_raise: [{ set: vent, to: 0 }, { set: heater, to: on }, { notify: grower }, { diagnose: { after: 5m } }]
    escalate: { after: 20m, steps: [{ notify: grower }] }
  # Closes a valve that someone has opened and forgotten.
  flooding:
    point: water
    equals: on
    on_delay: 25m
    latch: true
    on_raise: [{ set: water, to: off }, { notify: grower }]

notifiers:
  grower: { type: webhook, url: "http://127.0.0.1:8099/on-call", body: "{{site}}: {{message}}", events: [device.lost] }
