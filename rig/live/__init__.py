"""The rig in real time: its processes, their clock and what they share."""

import multiprocessing
import sys

# A child imports this first, before it takes its pipe and memory from its parent,
# who may be dead by then. It has nothing to say until `child.run` begins.
if getattr(multiprocessing.current_process(), "_inheriting", False):
    sys.excepthook = lambda *_: None
