"""The work of run.cmd: what ./run does elsewhere. It may use only the standard library."""

import hashlib
import os
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / "Scripts" / "python.exe"


def quietly(*command: object) -> None:
    done = subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if done.returncode:
        sys.exit(done.stdout.decode(errors="replace"))


def lock_for(words: list[str]) -> str:
    if words[:1] in (["test"], ["lint"]):
        return "dev"
    if words[:1] == ["fmu"]:
        return "linker"
    flags = "--video", "--cluster", "--can", "--lsl", "--vr"
    extra = (word.lower().endswith((".mf4", ".fmu")) or word.startswith(flags) for word in words)
    return "extras" if words[:1] in (["python"], ["can"]) or any(extra) else "run"


def need_environment(lock: str) -> None:
    requirements, stamp = ROOT / "requirements" / f"{lock}.txt", VENV / f"{lock}.stamp"
    described = bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes() + requirements.read_bytes()
    digest = hashlib.sha256(described).hexdigest()
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == digest:
        return
    print("Setting up the Python environment (first start only)...", file=sys.stderr)
    if not (VENV / "Scripts" / "pip.exe").exists():
        quietly(sys.executable, "-m", "venv", "--clear", VENV)
    install = PYTHON, "-m", "pip", "install", "--no-deps"
    quietly(*install, "--require-hashes", "-r", requirements)
    quietly(*install, "--no-build-isolation", "--editable", ROOT)
    stamp.write_text(digest)


def main(words: list[str]) -> int:
    need_environment(lock_for(words))
    signal.signal(signal.SIGINT, lambda *_: None)  # the rig gets Ctrl-C too, and tidies up
    match words:
        case ["test", *rest]:
            workers = "-n", "3", "--dist", "worksteal"
            rest += ["-m", "not slow"] if rest in ([], ["--quick"]) else []
            rest = ["@tests/quick.txt" if word == "--quick" else word for word in rest]
            return subprocess.call([PYTHON, "-m", "pytest", *workers, *rest], cwd=ROOT)
        case ["lint"]:
            checks = (
                ["ruff", "check"],
                ["ruff", "format", "--check"],
                ["mypy", "--platform", "linux"],
                ["lint-imports"],
            )
            return max(
                subprocess.call([PYTHON.with_name(name), *rest], cwd=ROOT) for name, *rest in checks
            )
        case ["python", *rest]:
            return subprocess.call([PYTHON, *rest])
    # For the commands that it prints
    is_here = Path.cwd().samefile(ROOT)
    os.environ["RIG_COMMAND"] = (
        r".\run.cmd" if is_here else subprocess.list2cmdline([ROOT / "run.cmd"])
    )
    return subprocess.call([PYTHON, "-P", "-m", "rig", *words])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
