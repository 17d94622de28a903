# What every language has: signs, the symbols of units, and the English names of things, which tags use in any country.
# The keys of `devices`, `quantities`, `places` and `synonyms` name one thing in every pack.
endings: []
verb_endings: []
plural_endings: []
silent_endings: []
decimal: "."
words:
  pause: [",", "，", "、", ":", "-", "–", "—", "…"]
  end: [".", "!", ";", "。", "\n"]
  query: ["?", "❓", "❔", "⁇", "⁈", "⁉", "﹖", "¿"]
  not: ["❌", "🚫", "⛔"]
  said: ['"', "'", "“", "”", "「", "」", "„"]
  filler: ["/", "🙏", "👍"]
  and: ["&"]
  to: ["=", "→", "- >", "= >"]
  at: ["@"]
  plus: ["+"]
  minus: ["−"]
  number: ["#"]
  above: [">"]
  below: ["<"]
  at_least: ["> ="]
  at_most: ["< ="]
  shares: { 0.5: "1/2, ½", 0.25: "1/4, ¼", 0.75: "3/4, ¾", 0.333333: "1/3", 0.666667: "2/3" }
  units:
    "%": "%, pct, % rh"
    "°": "°, º, deg"
    "°C": "[°|º|deg] c, ℃, degc"
    "°F": "[°|º|deg] f, ℉, degf"
    K: kelvin
    bar: bar, barg
    mbar: mbar
    hPa: hpa
    Pa: pa
    kPa: kpa
    MPa: mpa
    psi: psi, psig
    inWC: inwc, in wc, in h 2 o
    W: w
    kW: kw
    MW: mw
    Wh: wh
    kWh: kwh
    MWh: mwh
    A: a
    mA: ma
    V: v
    mV: mv
    kV: kv
    Hz: hz
    rpm: rpm, r / min, 1 / min
    m/s: m / s
    km/h: km / h, kph
    mph: mph
    m/min: m / min
    kg: kg
    g: g
    t: t
    kg/h: kg / (h|hr)
    g/h: g / (h|hr)
    t/h: t / (h|hr)
    kg/min: kg / min
    g/min: g / min
    lb: lb, lbs
    L/h: l / (h|hr), lph
    mL/h: ml / (h|hr)
    mL/min: ml / min
    L/min: l / min, lpm
    L/s: l / s
    m³/h: m (3|³) / (h|hr)
    gpm: gpm
    cfm: cfm
    L: l
    mL: ml
    m³: m (3|³)
    gal: gal
    m: m
    cm: cm
    mm: mm
    ft: ft
    mg/L: mg / l
    ppm: ppm
    s: s
    min: min
    h: h
    d: d

  # An open one of these is on.
  opens: >-
    valve, vlv, vent, door, gate, window, damper, dmp, blind, curtain, shutter, shade, tap, louvre, louver, hatch, flap, penstock,
    sluice, barrier, solenoid, skylight, screen, awning, cover, roof, slide, inlet, outlet, bypass, drain
  # An open breaker is off, and a lock is on when it is closed. "Open" then says nothing.
  inverts: breaker, contactor, contact, isolator, relay, lock, maglock, disconnect, brake
  # An order for the thing doesn't mean one of these, unless it says so.
  accessory: >-
    limit, lim, threshold, override, inhibit, interlock, offset, delay, timer, deadband, hysteresis, fault, trip, feedback, fb,
    counter, hours, reset, lockout
  setpoint: setpoint, set point, sp, setp, target, thermostat, demand, reference, ref, setting
  # A name is whole without these.
  generic: >-
    speed, spd, position, pos, level, lvl, mode, rate, output, run, cmd, command, control, ctrl, switch, motor, unit, drive, vfd, vsd,
    inverter, system, status, state, sensor, probe, meter, transmitter, gauge, detector, actual, measured, pv, enable, opening,
    brightness, frequency, freq, selector, program, programme, machine, power, percentage, duty, intensity, dimmer

  devices:
    pump: pump, pmp
    fan: fan, blower, ventilator, ventilation, extractor, extraction
    valve: valve, vlv, tap, solenoid, cock, penstock
    damper: damper, dmp, louvre, louver, flap
    light: light, lamp, lighting, lite, floodlight, illumination, led, luminaire
    heater: heater, heating, heat, htr, radiator, element
    boiler: boiler, furnace
    burner: burner
    chiller: chiller, refrigeration
    cooler: cooler, cooling
    air_conditioner: ac, a / c, aircon, air con, air conditioner, air conditioning, hvac
    air_handler: ahu, air handler, air handling unit, air handling
    compressor: compressor, comp
    conveyor: conveyor, conveyer, belt
    mixer: mixer, agitator, stirrer, paddle, agitation
    door: door
    gate: gate, barrier
    window: window
    vent: vent, skylight
    blind: blind, shade, shutter, curtain, drape
    lock: lock, maglock, unlock
    siren: siren, horn, buzzer, hooter, sounder, klaxon
    beacon: beacon, strobe
    generator: generator, genset, genny
    dryer: dryer, drier
    humidifier: humidifier, fogger, mister
    dehumidifier: dehumidifier
    sprinkler: sprinkler, irrigation, watering
    feeder: feeder
    auger: auger, screw
    oven: oven, kiln
    fridge: fridge, refrigerator
    freezer: freezer
    aerator: aerator
    crusher: crusher, grinder, shredder
    charger: charger
    lift: elevator, hoist, crane, winch, escalator, forklift
    centrifuge: centrifuge, separator, decanter
    fountain: fountain
    speaker: speaker, music, stereo, radio
    television: tv, television, projector
    camera: camera, cctv
    kettle: kettle, coffee machine, coffee maker
    washer: washer, dishwasher, washing machine
    sauna: sauna
    hot_tub: hot tub, jacuzzi, spa
    breaker: breaker
    scraper: scraper, skimmer
    press: printer, lathe, saw, welder, robot

  quantities:
    temperature: temperature, temp, tmp, thermostat, thermometer
    humidity: humidity, hum, rh, moisture
    pressure: pressure, pres, press
    level: level, lvl
    flow: flow, flowrate, flow rate, throughput
    speed: speed, spd, frequency, freq
    power: power, pwr, load, wattage, consumption, electricity
    energy: energy, consumption, electricity
    current: current, amperage
    voltage: voltage
    weight: weight
    volume: volume
    position: position, pos, opening
    brightness: brightness, lux, intensity
    mode: mode, program, programme
    acidity: ph, acidity
    carbon_dioxide: co 2, co ₂, carbon dioxide
    oxygen: oxygen, o 2, dissolved oxygen
    ozone: ozone, o 3
    salinity: salinity, salty, salt content
    turbidity: turbidity
    conductivity: conductivity, ec
    vibration: vibration, vib
    wind: wind
    carbon_monoxide: co, carbon monoxide

  places:
    north: north, northern
    south: south, southern
    east: east, eastern
    west: west, western
    left: left
    right: right
    front: front
    rear: rear
    top: top, upper, upstairs
    bottom: bottom, downstairs
    inside: inside, indoor, internal, interior
    outside: outside, outdoor, external, exterior, ambient
    inlet: inlet, intake, inflow, suction, incoming, influent
    outlet: outlet, discharge, outflow, outgoing, effluent
    supply: supply
    return: return
    exhaust: exhaust, extract
    kitchen: kitchen, canteen
    garage: garage
    attic: attic, loft
    cellar: cellar, basement
    hall: hall, hallway, corridor
    lobby: lobby, foyer, reception
    office: office
    bathroom: bathroom, washroom, restroom, toilet
    bedroom: bedroom, nursery
    lounge: lounge, living room, sitting room
    yard: yard, courtyard
    garden: garden, lawn
    porch: porch, patio, terrace
    roof: roof, rooftop
    workshop: workshop
    warehouse: warehouse, storeroom
    laboratory: lab, laboratory
    gym: gym, fitness
    pool: pool
    parking: parking, car park
    dock: dock, loading bay
    greenhouse: greenhouse, glasshouse, polytunnel
    barn: barn, shed, coop
    laundry: laundry
    stairs: stairs, stairwell

  synonyms:
    runtime: runtime, run time, (run|running|operating|service) hours, hours run, hour meter
    cycles: cycles, start (count|counter), number of starts
    tank: tank, cistern, vessel, vat
    room: room, chamber, rm
    battery: battery, batt
    solar: solar, pv
    auto: auto, automatic, automatically
    manual: manual, hand, manually
    standby: standby, stand by, idle
    maintenance: maintenance, service
    eco: eco, economy
    fast: fast, high, hi, quick
    medium: medium, med, mid, middle
    slow: slow, low, lo
    forward: forward, fwd
    reverse: reverse, backward, rev
    recirculation: recirculation, recirc, recirculate, circulation, circ
    main: main, primary
    backup: backup, back up, spare, reserve
