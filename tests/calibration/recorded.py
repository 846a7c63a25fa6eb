"""Waiting for a live rig to have recorded something, which it does half a second at a time."""

import numpy as np

from rig.runs.recording import Recording


def wait_to_record(process, folder, holds):
    """Until `holds` is true of the rows so far, or of any one of them."""
    process.wait_for(lambda: np.any(holds(Recording(folder).rows())))
