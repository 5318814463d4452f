"""A script: build a diagram in Python, run it, step it, linearise it and save it."""

from seablocks.runner import Builder

builder = Builder("Cruise control", step=0.05, stop=60, parameters={"kp": 600, "ki": 60})
target = builder.add("target", "Constant", value=25)
pid = builder.add("pid", "PID", kp="kp", ki="ki", lower=0, upper=4000, period=0.1)
car = builder.add("car", "TransferFunction", num=1, den=[1200, 50])
builder.connect(target, pid.setpoint)
builder.connect(car, pid.measurement)
builder.connect(pid, car)
builder.report(speed=car)
diagram = builder.build()

for kp in (300, 600, 1200):  # changing a number compiles nothing again
    print(f"kp = {kp}: the top speed is {diagram.run({'kp': kp})['car'].values.max():.2f} m/s")

simulation = diagram.start()  # or step it from a loop of your own
while simulation["car"] < 20:
    simulation.advance()
print(f"20 m/s after {simulation.time:.2f} s")

cruising = diagram.trim()
margins = diagram.linearize(loop="pid", at=cruising).margins
print(f"Cruising takes {cruising['pid']:.0f} N, with a phase margin of {margins.phase:.0f} degrees")

builder.save("cruise_control.yaml")
