# A single-phase UPS with the standard UPS MIB (RFC 1628). Many have only some of it: leave a point out with `NAME: false`.
driver: snmp
poll: 5s
points:
  source:
    label: source
    oid: 1.3.6.1.2.1.33.1.4.1.0
    states: { 1: other, 2: none, 3: normal, 4: bypass, 5: battery, 6: booster, 7: reducer }
  battery: { label: battery, oid: 1.3.6.1.2.1.33.1.2.1.0, states: { 2: normal, 3: low, 4: depleted }, invalid: [1] }
  on_battery_for: { label: time on battery, oid: 1.3.6.1.2.1.33.1.2.2.0, unit: s }
  runtime: { label: runtime left, oid: 1.3.6.1.2.1.33.1.2.3.0, unit: min }
  charge: { label: charge, oid: 1.3.6.1.2.1.33.1.2.4.0, unit: "%" }
  battery_voltage: { label: battery voltage, oid: 1.3.6.1.2.1.33.1.2.5.0, scale: 0.1, unit: V }
  battery_temperature: { label: battery temperature, oid: 1.3.6.1.2.1.33.1.2.7.0, unit: °C }
  input_frequency: { label: input frequency, oid: 1.3.6.1.2.1.33.1.3.3.1.2.1, scale: 0.1, unit: Hz }
  input_voltage: { label: input voltage, oid: 1.3.6.1.2.1.33.1.3.3.1.3.1, unit: V }
  output_voltage: { label: output voltage, oid: 1.3.6.1.2.1.33.1.4.4.1.2.1, unit: V }
  output_current: { label: output current, oid: 1.3.6.1.2.1.33.1.4.4.1.3.1, scale: 0.1, unit: A }
  power: { label: power, oid: 1.3.6.1.2.1.33.1.4.4.1.4.1, unit: W }
  load: { label: load, oid: 1.3.6.1.2.1.33.1.4.4.1.5.1, unit: "%" }
  alarm_count: { label: alarms present, oid: 1.3.6.1.2.1.33.1.6.1.0 }
alarms:
  on_battery: { point: source, equals: battery, severity: high, message: running on battery }
  battery_low: { point: battery, equals: low, severity: critical, message: the battery is low }
  battery_depleted: { point: battery, equals: depleted, severity: critical, message: the battery is depleted }
