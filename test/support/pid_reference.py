"""Prints the level each second after a step of 40, under simple-pid, for a plant with a gain of 0.8, a lag of 10 s and 3 s of dead time."""
import json
import math
import sys

from simple_pid import PID

tuning = json.loads(sys.argv[1])
gain, integral, derivative = tuning["gain"], tuning["integral"], tuning["derivative"]
pid = PID(gain, gain / integral if integral else 0, gain * derivative, setpoint=40, sample_time=None, output_limits=(0, 100))
level, outputs, levels = 0.0, [0.0] * 4, []
for _ in range(120):
    goal = 0.8 * outputs[-4]
    level = goal + (level - goal) * math.exp(-1 / 10)
    levels.append(round(level, 4))
    outputs.append(pid(level, dt=1))
print(json.dumps(levels))
