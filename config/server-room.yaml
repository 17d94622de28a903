# The site that `hermes-edge demo` runs. The demo supplies the variables.
site: { name: Server room }

http: { listen: "127.0.0.1:0" }

model:
  provider: ollama
  name: "${DEMO_MODEL}"
  temperature: 0

devices:
  plc:
    driver: modbus
    url: "tcp://127.0.0.1:${DEMO_PORT}"
    poll: 250ms
    points:
      rack1_temp:
        <<: &temp { table: input, type: int16, scale: 0.1, unit: °C, invalid: [0x8000], area: Racks }
        label: Rack 1 temperature
        address: 0
      rack2_temp: { <<: *temp, label: Rack 2 temperature, address: 1 }
      rack3_temp: { <<: *temp, label: Rack 3 temperature, address: 2 }
      rack1_fan:
        {
          label: Rack 1 fan,
          area: Racks,
          table: holding,
          address: 0,
          unit: "%",
          write: &fan { min: 0, max: 100, safe: 100 },
        }
      rack2_fan: { label: Rack 2 fan, area: Racks, table: holding, address: 1, unit: "%", write: *fan }
      rack3_fan: { label: Rack 3 fan, area: Racks, table: holding, address: 2, unit: "%", write: *fan }
      tank_level: { label: Tank level, area: Cooler, aliases: [condensate level], table: input, address: 3, unit: "%" }
      pump: { label: Pump, area: Cooler, aliases: [drain pump], table: coil, address: 0, write: { safe: off } }
      door:
        {
          label: Door,
          area: Floor,
          table: holding,
          address: 3,
          states: { 0: locked, 1: unlocked },
          write: { risk: high },
        }
      supply_air: { <<: *temp, label: Supply air, area: Cooler, address: 4 }
      water_valve: { label: Chilled water valve, area: Cooler, table: holding, address: 4, unit: "%", write: *fan }
  settings:
    driver: virtual
    points:
      supply_target: { label: Supply air setpoint, area: Cooler, initial: 18, unit: °C, write: { min: 14, max: 24 } }
  io:
    driver: mcu
    port: "${DEMO_MCU}"
    points:
      leak: { label: Leak sensor, area: Floor, pin: 4, mode: input }
      siren: { label: Siren, area: Floor, pin: 17, mode: output, write: { safe: off } }

rules:
  hold_supply_air:
    set: water_valve
    pid: { measure: supply_air, setpoint: supply_target, gain: 6, integral: 10s, action: direct }

pages:
  Overview:
    Racks: [rack1_temp, rack2_temp, rack3_temp]
    Cooling: [water_valve, supply_target, rack3_fan]

alarms:
  water_leak:
    point: leak
    equals: on
    severity: critical
    message: There is water on the floor
    on_raise: [{ set: siren, to: on }]
    on_clear: [{ set: siren, to: off }]
  rack1_hot:
    <<: &hot { above: 40, deadband: 2, on_delay: 1s, severity: high, runbook: Check its fan and its load. }
    point: rack1_temp
    message: Rack 1 is overheating
    on_raise: [{ set: rack1_fan, to: 100 }]
    on_clear: [{ set: rack1_fan, to: 40 }]
  rack2_hot:
    <<: *hot
    point: rack2_temp
    message: Rack 2 is overheating
    on_raise: [{ set: rack2_fan, to: 100 }]
    on_clear: [{ set: rack2_fan, to: 40 }]
  rack3_hot:
    <<: *hot
    point: rack3_temp
    message: Rack 3 is overheating
    on_raise: [{ set: rack3_fan, to: 100 }]
    on_clear: [{ set: rack3_fan, to: 40 }]
