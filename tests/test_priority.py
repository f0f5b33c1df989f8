import threading
from concurrent.futures import ThreadPoolExecutor, wait

from monitor import priority


def test_a_stage_waits_for_a_request_and_a_request_for_nobody(monkeypatch):
    monkeypatch.setattr(priority, "_WAIT_PER_SECOND", 1e12)
    monkeypatch.setattr(priority, "_LONGEST_WAIT_SECONDS", threading.TIMEOUT_MAX / 2)
    with ThreadPoolExecutor(1, initializer=priority.begin_step) as stage:
        with priority.answering():
            priority.give_way()
            paused = stage.submit(priority.give_way)
            assert wait([paused], 0.1).not_done
        paused.result(60)


def test_a_stage_goes_on_while_requests_never_end():
    with priority.answering(), ThreadPoolExecutor(1, initializer=priority.begin_step) as stage:
        assert wait([stage.submit(priority.give_way)], 60).done
