"""Every shader, in each variant, is GLSL 3.30 as Khronos's reference compiler reads it."""

import subprocess

import pytest

from rig.view.scene.programs import programs_for, source
from tests.support import ROOT

pytestmark = pytest.mark.linux
VARIANTS = sorted({*programs_for(True).values(), *programs_for(False).values()})


@pytest.mark.parametrize("variant", VARIANTS, ids=" ".join)
def test_both_stages_compile_and_link(variant, tmp_path):
    files = {"VERTEX": tmp_path / "stage.vert", "FRAGMENT": tmp_path / "stage.frag"}
    for stage, path in files.items():
        path.write_text(source(variant, stage))
    command = ["glslangValidator", "-l", *files.values()]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (result.returncode, "WARNING" in result.stdout) == (0, False), result.stdout


def test_no_shader_is_left_out():
    names = {path.stem for path in (ROOT / "rig").rglob("*.glsl")}
    assert names == {variant[0] for variant in VARIANTS} | {"frame", "light"}
