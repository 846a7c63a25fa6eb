import pytest

from audio.spec import CUES
from rig.settings import load_settings, save_settings
from tests.audio.ears import level_db, listen, newer_openal
from tests.support import write


def at_full_load(cars, *_):
    cars[0].east_mps, cars[0].rpm, cars[0].throttle = 60, 16_000, 1


@newer_openal
@pytest.mark.parametrize(
    ("stored", "release_2_db"),
    [
        ("volume = 0.8", -24.6),
        ("volume = 0.8\nheadphones = true", -19.1),
        ("volume = 0.3", -31.9),
        ("volume = 1.0\ncues.engine.level = 2.0", -24.5),
    ],
)
def test_stored_settings_keep_their_loudness(home, stored, release_2_db):
    home.mkdir()
    write(home / "settings.toml", f"format = 3\n[audio]\n{stored}")
    audio = load_settings().audio
    sound = listen(1, CUES, at_full_load, settings=audio, headphones=audio.headphones)
    assert level_db(sound) == pytest.approx(release_2_db, abs=1.5)
    save_settings(load_settings())
    assert load_settings().audio == audio
