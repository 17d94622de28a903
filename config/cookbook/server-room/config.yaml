# A server room of twelve racks, a cooling unit and a leak rope. docs/cookbook.md explains it.
site: { name: Server room, timezone: Europe/Berlin }

devices:
  room:
    driver: modbus
    url: tcp://127.0.0.1:5020
    points:
      rack1_temp:
        <<: &temp { table: input, type: int16, scale: 0.1, unit: °C, invalid: [0x8000] }
        address: 0
        label: Rack 1 temperature
      rack2_temp: { <<: *temp, address: 1, label: Rack 2 temperature }
      rack3_temp: { <<: *temp, address: 2, label: Rack 3 temperature }
      rack4_temp: { <<: *temp, address: 3, label: Rack 4 temperature }
      rack5_temp: { <<: *temp, address: 4, label: Rack 5 temperature }
      rack6_temp: { <<: *temp, address: 5, label: Rack 6 temperature }
      rack7_temp: { <<: *temp, address: 6, label: Rack 7 temperature }
      rack8_temp: { <<: *temp, address: 7, label: Rack 8 temperature }
      rack9_temp: { <<: *temp, address: 8, label: Rack 9 temperature }
      rack10_temp: { <<: *temp, address: 9, label: Rack 10 temperature }
      rack11_temp: { <<: *temp, address: 10, label: Rack 11 temperature }
      rack12_temp: { <<: *temp, address: 11, label: Rack 12 temperature }
      rack1_fan:
        <<: &fan { table: holding, unit: "%", write: { min: 20, max: 100, safe: 100, auto: [40, 100] } }
        address: 0
        label: Rack 1 fan
      rack2_fan: { <<: *fan, address: 1, label: Rack 2 fan }
      rack3_fan: { <<: *fan, address: 2, label: Rack 3 fan }
      rack4_fan: { <<: *fan, address: 3, label: Rack 4 fan }
      rack5_fan: { <<: *fan, address: 4, label: Rack 5 fan }
      rack6_fan: { <<: *fan, address: 5, label: Rack 6 fan }
      rack7_fan: { <<: *fan, address: 6, label: Rack 7 fan }
      rack8_fan: { <<: *fan, address: 7, label: Rack 8 fan }
      rack9_fan: { <<: *fan, address: 8, label: Rack 9 fan }
      rack10_fan: { <<: *fan, address: 9, label: Rack 10 fan }
      rack11_fan: { <<: *fan, address: 10, label: Rack 11 fan }
      rack12_fan: { <<: *fan, address: 11, label: Rack 12 fan }
      supply_temp: { <<: *temp, address: 12, label: Supply air temperature }
      leak: { table: discrete, address: 0, label: Leak rope }
      spare_cooler: { table: coil, address: 0, label: Spare cooler, write: { safe: on, min_on: 10m } }
      water_valve: { table: coil, address: 1, label: Humidifier water, write: { safe: off, interlock: not leak } }

alarms:
  rack1_hot:
    <<: &hot
      above: 40
      deadband: 5
      on_delay: 5s
      severity: high
      runbook: Feel for air at the rack's back. If there is none, swap its fan tray. Else look for a runaway job.
      escalate: { after: 15m, steps: [{ notify: manager }] }
    point: rack1_temp
    on_raise: [{ set: rack1_fan, to: 100 }, &page { notify: on_call }, &why { diagnose: { after: 1m } }]
    on_clear: [{ set: rack1_fan, to: 60 }]
  rack2_hot:
    <<: *hot
    point: rack2_temp
    on_raise: [{ set: rack2_fan, to: 100 }, *page, *why]
    on_clear: [{ set: rack2_fan, to: 60 }]
  rack3_hot:
    <<: *hot
    point: rack3_temp
    on_raise: [{ set: rack3_fan, to: 100 }, *page, *why]
    on_clear: [{ set: rack3_fan, to: 60 }]
  rack4_hot:
    <<: *hot
    point: rack4_temp
    on_raise: [{ set: rack4_fan, to: 100 }, *page, *why]
    on_clear: [{ set: rack4_fan, to: 60 }]
  rack5_hot:
    <<: *hot
    point: rack5_temp
    on_raise: [{ set: rack5_fan, to: 100 }, *page, *why]
    on_clear: [{ set: rack5_fan, to: 60 }]
  rack6_hot:
    <<: *hot
    point: rack6_temp
    on_raise: [{ set: rack6_fan, to: 100 }, *page, *why]
    on_clear: [{ set: rack6_fan, to: 60 }]
  rack7_hot:
    <<: *hot
    point: rack7_temp
    on_raise: [{ set: rack7_fan, to: 100 }, *page, *why]
    on_clear: [{ set: rack7_fan, to: 60 }]
  rack8_hot:
    <<: *hot
    point: rack8_temp
    on_raise: [{ set: rack8_fan, to: 100 }, *page, *why]
    on_clear: [{ set: rack8_fan, to: 60 }]
  rack9_hot:
    <<: *hot
    point: rack9_temp
    on_raise: [{ set: rack9_fan, to: 100 }, *page, *why]
    on_clear: [{ set: rack9_fan, to: 60 }]
  rack10_hot:
    <<: *hot
    point: rack10_temp
    on_raise: [{ set: rack10_fan, to: 100 }, *page, *why]
    on_clear: [{ set: rack10_fan, to: 60 }]
  rack11_hot:
    <<: *hot
    point: rack11_temp
    on_raise: [{ set: rack11_fan, to: 100 }, *page, *why]
    on_clear: [{ set: rack11_fan, to: 60 }]
  rack12_hot:
    <<: *hot
    point: rack12_temp
    on_raise: [{ set: rack12_fan, to: 100 }, *page, *why]
    on_clear: [{ set: rack12_fan, to: 60 }]
  cooling_lost:
    when: supply_temp > 27 or rate(supply_temp, "2m") > 2
    clear_when: supply_temp < 22
    severity: critical
    message: The supply air is getting warm
    runbook: Check the cooling unit's breaker and its fault display.
    on_raise: [*page, *why]
  water_leak:
    point: leak
    equals: on
    latch: true
    severity: critical
    message: There is water under the floor
    on_raise: [{ set: water_valve, to: off }, *page]

rules:
  spare_cooling:
    set: spare_cooler
    on_when: avg(supply_temp, "5m") > 30
    off_when: supply_temp < 20

notifiers:
  on_call: { type: webhook, url: "http://127.0.0.1:8099/on-call", events: [device.lost, output.failed] }
  manager: { type: webhook, url: "http://127.0.0.1:8099/manager" }
