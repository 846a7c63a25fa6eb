import math

import numpy as np
import pytest

from audio.dsp import BLOCK_S
from audio.queue_length import MOST_QUEUED, QueueLength


def underruns_s(queue, gaps_s, until_s=1800, from_s=0):
    """When a queue would run dry, if its filler is held up by these gaps at these seconds."""
    found = []
    for time_s in range(from_s, until_s):
        gap_s = gaps_s.get(time_s, 0.002)
        if (left := queue.blocks - math.ceil(gap_s / BLOCK_S)) > 0:
            queue.had_left(time_s, left)
        else:
            queue.ran_dry(time_s, gap_s)
            found.append(time_s)
    return found


@pytest.mark.parametrize("every_s", [20, 100, 600, 1700])
def test_a_gap_that_recurs_empties_the_queue_only_once(every_s):
    queue = QueueLength(3)
    assert underruns_s(queue, dict.fromkeys(range(0, 3600, every_s), 0.02), 3600) == [0]
    assert queue.blocks == 8


def test_gaps_of_many_lengths_empty_it_only_once():
    for seed in range(20):
        rng = np.random.default_rng(seed)
        gaps_s = dict(zip(rng.integers(1800, size=12), rng.uniform(0.008, 0.024, 12)))
        assert len(underruns_s(QueueLength(3), gaps_s)) == 1


def test_it_shrinks_to_what_the_gap_needed_and_after_a_calm_half_hour_to_its_least():
    queue, lengths = QueueLength(3), []
    for from_s, until_s in ((0, 10), (10, 300), (300, 2000)):
        underruns_s(queue, {0: 0.02}, until_s, from_s)
        lengths.append(queue.blocks)
    assert lengths == [11, 8, 3]


def test_freezes_cannot_grow_it_without_end():
    queue = QueueLength(3)
    underruns_s(queue, {0: 5.0}, 300)
    assert queue.blocks == 4
    underruns_s(queue, dict.fromkeys(range(300, 320), 5.0), 320, 300)
    assert queue.blocks == MOST_QUEUED


def test_a_study_holds_it_whatever_happens():
    queue = QueueLength(3)
    queue.hold(1)
    assert len(underruns_s(queue, dict.fromkeys(range(0, 1800, 20), 0.02))) == 90
    assert queue.blocks == 4
