# `hermes-edge test` plays these on a simulated clock and plant. It opens no device and sends no notice.
# For the example in config.yaml, remove the # from the lines below.

#given: { rack_temp: 25, rack_fan: 40 }

#never:
#  - { when: rack_temp > 42 and rack_fan < 100, for: 10s }

tests:
  the emergency stop holds through a crash:
    steps:
      - wait: 1m
      - command: estop
      - restart: crash
      - wait: 1m

#  a hot rack gets full fan:
#    steps:
#      - set: { rack_temp: 45 }
#      - expect: rack_fan == 100
#        within: 6s
