"""An anti-lock brake as a control unit on CAN, which knows the rig only by its DBC.

./run can dbc rig.dbc
./run python examples/can_abs.py rig.dbc socketcan vcan0 &
./run simulate examples/stop.csv --speed-mps 40 --set aids.abs=false \\
    --can socketcan:vcan0 --can-commands
"""

import sys

import can
import cantools

TARGET_SLIP = 0.1


def checksum(data: bytes) -> int:
    """SAE J1850's CRC-8."""
    crc = 0xFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = (crc << 1 ^ 0x1D if crc & 0x80 else crc << 1) & 0xFF
    return crc ^ 0xFF


def states(bus: can.BusABC, dbc):
    """The rig's states, until its last. Each is whole once its Clock frame has come."""
    state, frames = {}, {frame.frame_id: frame for frame in dbc.messages}
    for message in bus:
        if frame := frames.get(message.arbitration_id):
            state |= frame.decode(message.data)
            if frame.name == "Clock" and "vx_mps" in state:
                if state["last_state"]:
                    return
                yield state


def serve(dbc_path: str, interface: str, channel: str) -> None:
    dbc = cantools.database.load_file(dbc_path)
    command, pressures, answered = dbc.get_message_by_name("Command"), {}, None
    with can.Bus(channel, interface) as bus:
        print("ready", flush=True)
        for state in states(bus, dbc):
            values = {signal.name: 0 for signal in command.signals}
            values |= {"adds_steering": 1, "adds_throttle": 1}
            pedal, speed_mps = state["driver_brake"], state["vx_mps"]
            for axle in ("front", "rear"):
                brake, pressure = pedal, pressures.get(axle, 0.4)
                if pedal and speed_mps > 2:
                    error = TARGET_SLIP - (1 - state[f"wheel_speed_{axle}_mps"] / speed_mps)
                    if state["state_counter"] != answered:  # a repeated state gets the same answer
                        pressures[axle] = pressure = min(max(pressure + 0.2 * error, 0), pedal)
                    brake = min(max(pressure + 0.06 * speed_mps * error, 0), pedal)
                values[f"command_brake_{axle}"] = brake
            answered = values["command_counter"] = state["state_counter"]
            data = command.encode(values)[:7]
            data += bytes([checksum(data)])
            bus.send(can.Message(arbitration_id=command.frame_id, is_extended_id=False, data=data))


if __name__ == "__main__":
    serve(*sys.argv[1:])
