"""The Python interface, which `rig` exports. `docs/python.md` has examples."""
