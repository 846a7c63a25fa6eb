import os
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

from rig.runs.recording import Recording
from tests.support import ROOT, write


def python(code, **options):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, **options)


def test_the_wheel_holds_all_that_the_rig_needs(start, tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory="dist", versions=["standard"])
    zipfile.ZipFile(wheel).extractall("site")
    assert (
        "rig = rig.cli:main" in next(Path("site").glob("apex_rig-*/entry_points.txt")).read_text()
    )
    for folder in ("config", "rig/view/scene/shaders"):
        own, packed = (
            {p.name for p in at.rglob("*.*")}
            for at in (ROOT / folder, Path("site/rig", folder.removeprefix("rig/")))
        )
        assert own == packed
    # Without `site`, the checkout is not on the path.
    env = {"PYTHONPATH": f"{tmp_path / 'site'}{os.pathsep}{sysconfig.get_path('purelib')}"}
    command = sys.executable, "-S", "-m", "rig"
    assert (
        str(tmp_path)
        in start("track", "list", "--json", command=command, env=env).finish()["tracks"][0]["file"]
    )
    assert start("study", "new", "--json", command=command, env=env).finish()["drivers_needed"]


def test_a_printed_command_works_as_it_is_pasted(start, monkeypatch):
    monkeypatch.delenv("RIG_COMMAND")
    refusal = start("study", "status", "nothing")
    refusal.finish(status=2)
    subprocess.run(refusal.err.split("`")[1], shell=True, check=True, capture_output=True)
    assert list(Path("home/studies").iterdir())


def test_a_users_own_track_module_is_named_as_the_cause():
    write("track.py", "")
    assert "hides Apex Rig's own 'track'" in python("import rig").stderr


def test_help_and_headless_work_load_nothing_that_they_do_not_need():
    loaded = "import sys; print(*{'numpy', 'numba', 'sdl2', 'OpenGL', 'openal'} & set(sys.modules))"
    assert python(f"import rig.cli; {loaded}").stdout == "\n"
    assert set(python(f"from rig import *; {loaded}").stdout.split()) == {"numpy", "numba"}
    # The window starts the other processes before it loads anything slow.
    assert python(f"import rig.view.launch, rig.live.recorder; {loaded}").stdout == "numpy\n"


@pytest.mark.slow
@pytest.mark.linux
def test_with_no_display_the_bare_command_drives_a_lap_and_saves_a_picture(start, home):
    bare = start()
    bare.finish()
    assert "no display" in bare.err
    assert [len(Recording(folder).laps) for folder in home.glob("runs/*")] == [1]
    assert (home / "screenshot.png").stat().st_size > 50_000
