"""`./run benchmarks [NAME...]`. It exits with 1 if a target is missed."""

import os
import sys
import tempfile

os.environ |= {"ALSOFT_DRIVERS": "null", "OPENBLAS_NUM_THREADS": "1"}


def main():
    from benchmarks import (
        beside_release,
        can_link,
        chrono,
        controllers,
        endurance,
        fmu,
        headless,
        learning,
        live,
        racing,
        reference,
        sound,
        stepping,
        strategy,
        wear,
    )
    from tests.support import warm_up

    modules = stepping, fmu, learning, headless, live, controllers, can_link, sound
    usual = {f.__name__: f for module in modules for f in module.ALL}
    if_named = (
        *endurance.ALL,
        *learning.SLOW,
        *racing.ALL,
        *strategy.ALL,
        *wear.ALL,
        *reference.ALL,
        *beside_release.ALL,
        *chrono.ALL,
    )
    known = usual | {f.__name__: f for f in if_named}
    if unknown := set(sys.argv[1:]) - set(known):
        sys.exit(f"There is no {unknown.pop()}. Choose from: {', '.join(known)}.")
    warm_up()
    missed = 0
    for name in sys.argv[1:] or usual:
        with tempfile.TemporaryDirectory() as folder:
            os.environ["RIG_HOME"] = folder
            os.chdir(folder)
            for figure in known[name]():
                print(f"{name:14}{figure}", flush=True)
                missed += not figure.met
            os.chdir("..")
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
