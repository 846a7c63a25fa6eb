"""The car: a bicycle model with its engine, gearbox, aero, tyres, brakes and aids.

`spec` is the car's file. `model.build_model` turns it into the constants that `step.step` uses.
Axes follow ISO 8855: x forward, y and yaw to the left.
"""
