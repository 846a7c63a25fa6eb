"""Our own peers, on loopback."""

import socket
import subprocess
import sys

from tests.support import ROOT, Process


def listener():
    link = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    link.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 21)
    link.bind(("127.0.0.1", 0))
    link.settimeout(0)
    return link, f"127.0.0.1:{link.getsockname()[1]}"


def drain(link):
    packets = []
    while True:
        try:
            packets.append(link.recv(512))
        except BlockingIOError:
            return packets


def example(name, start=Process):
    """Starts one of the example controllers, and returns its address."""
    command = [sys.executable, ROOT / "examples" / name]
    if name.endswith(".c"):
        subprocess.run(["cc", "-Wall", "-Werror", command[1], "-o", "example", "-lm"], check=True)
        command = ["./example"]
    process = start(0, command=command)
    return f"127.0.0.1:{int(process.wait_for(lambda: process.out))}"
