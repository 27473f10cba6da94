import linecache
import multiprocessing
import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import relume

from tests.support.command_line import scene

inherited = None


def play(pan):
    with relume.Pass(device="cpu") as clip:
        return [clip.enhance(scene(pan + number)) for number in range(3)]


def use_inherited(_):
    return inherited.enhance(scene())


def test_threads_with_a_pass_each_get_their_own_clips():
    with ThreadPoolExecutor(2) as threads:
        np.testing.assert_array_equal(list(threads.map(play, [0, 50])), [play(0), play(50)])


def test_another_thread_runs_while_a_frame_does():
    clip = relume.Pass(device="cpu")
    clip.enhance(scene())
    seen, interval = set(), sys.getswitchinterval()
    worker = threading.Thread(target=clip.enhance, args=[scene(0, 320, 200)])
    sys.setswitchinterval(1000)  # so that we run only where the worker lets go by itself
    try:
        worker.start()
        while worker.is_alive():
            frame = sys._current_frames()[worker.ident]
            seen.add((frame.f_code.co_filename, frame.f_lineno))
            worker.join(0.001)
    finally:
        sys.setswitchinterval(interval)
    assert any(".run(self._pass" in linecache.getline(*place) for place in seen)


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_another_process_makes_its_own_pass(start):
    expected = play(0)
    with multiprocessing.get_context(start).Pool(1) as pool:
        np.testing.assert_array_equal(pool.map_async(play, [0]).get(120), [expected])


def test_a_pass_does_not_cross_to_another_process(monkeypatch):
    monkeypatch.setitem(globals(), "inherited", relume.Pass(device="cpu"))
    inherited.enhance(scene())
    with multiprocessing.get_context("fork").Pool(1) as pool, pytest.raises(relume.Error, match="fork"):
        pool.map_async(use_inherited, [0]).get(120)
    with pytest.raises(TypeError, match="another process"):
        pickle.dumps(inherited)
