import threading

import pytest

from featsift_sdk import in_parallel, thread_count


@pytest.fixture(autouse=True)
def _two_threads(monkeypatch):
    monkeypatch.setenv("FEATSIFT_THREADS", "2")


def test_work_runs_at_once_and_answers_keep_their_order():
    both = threading.Barrier(2, timeout=30)
    assert in_parallel(lambda item: (both.wait(), item)[1], range(6)) == list(range(6))


def test_work_inside_work_stays_on_its_thread():
    assert in_parallel(lambda _: thread_count(), range(4)) == [1] * 4
    assert thread_count() == 2


def test_the_first_error_is_raised():
    with pytest.raises(ZeroDivisionError):
        in_parallel(lambda item: [1 / item][item], [0, 1, 2])
