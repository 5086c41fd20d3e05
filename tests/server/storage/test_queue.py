"""Claims, leases and guarded writes, on each kind of database."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import func, select, update

from featsift_server import records
from featsift_server.records import State
from featsift_server.storage import attempts, datasets, events, queue, runs, schema, series

FACTS = {"name": "table", "row_count": 1, "reading": {}, "warnings": []}
LAPSED = -1.0


def owner(embedded=False, lease=60.0):
    return queue.Owner(embedded, lease, most_queued=100)


def outcome(features=1, label=None):
    period = {"label": label, "fingerprint": "", "selected": ["x"], "carry": {"x": 0.5, "z": 0.1}, "details": {}}
    period |= {"row_count": 1, "changes": [], "remark": "", "settings": {}}
    feature = ("x", "selected", "PICKED", "", "", 1, 0.5, None, None, None)
    parts = {
        "features": records.packed([feature] * features),
        "periods": [period] * bool(label),
        "warnings": [],
        "versions": {},
    }
    return parts | {"result": {"selected": ["x"]}}


def report(database, claim, fraction, **states):
    attempts.advance(database, claim, claim["last_sequence"] + 1, {"progress": {"fraction": fraction}}, states)


@pytest.fixture
def stream(tmp_path):
    (tmp_path / "stream").write_bytes(bytes(range(256)) * 10_000)
    return tmp_path / "stream"


@pytest.fixture
def add(database, stream):
    datasets.store(database, "id", FACTS, [], stream)
    request = {"dataset_id": "id", "dataset_name": "", "settings": {}, "asked": {}, "versions": {}, "request_id": None}
    return lambda by=None, **fields: queue.add(database, by or owner(), request | fields)


def test_each_run_is_claimed_once(database, add):
    added = [add()["id"] for _ in range(30)]

    def drain(server):
        return [run["id"] for run in iter(lambda: queue.claim(database, server, False), None)]

    with ThreadPoolExecutor(4) as threads:
        claimed = [each for ids in threads.map(drain, [owner() for _ in range(4)]) for each in ids]
    assert sorted(claimed) == sorted(added)


def test_a_lapsed_lease_passes_the_run_on_and_shuts_its_old_owner_out(database, add):
    add()
    old = queue.claim(database, owner(lease=LAPSED), False)
    report(database, old, 0.5, path=b"state")
    queue.release_lapsed(database)
    new = queue.claim(database, owner(), False)
    with pytest.raises(attempts.LeaseLost):
        attempts.finish(database, old, State.SUCCEEDED, "", outcome(), None)
    assert attempts.saved(database, new) == {"path": b"state"}
    report(database, new, 0.1)
    assert events.after(database, new["key"], 0)[-1]["progress"]["fraction"] == 0.5


def test_only_runs_that_are_at_work_are_renewed(database, add):
    add(), add()
    server = owner(lease=LAPSED)
    working, forgotten = (queue.claim(database, server, False) for _ in range(2))
    queue.renew(database, queue.Owner(False, 60, 100, server.id), [working["key"]])
    queue.release_lapsed(database)
    assert [runs.find(database, run["id"])["state"] for run in (working, forgotten)] == ["running", "queued"]


def test_an_embedded_server_and_its_runs_keep_to_each_other(database, add):
    embedded = owner(embedded=True, lease=LAPSED)
    shared, own = add(), add(embedded)
    assert queue.claim(database, owner(embedded=True), False) is None
    assert [run["id"] for run in iter(lambda: queue.claim(database, owner(), False), None)] == [shared["id"]]
    queue.release_lapsed(database)
    assert runs.find(database, own["id"])["state"] == State.INTERRUPTED


def test_an_embedded_server_first_takes_the_runs_that_wait_before_its_own_in_a_series(database, add):
    embedded = owner(embedded=True)
    _, earlier, own, _ = add(series="other"), add(series="s"), add(embedded, series="s"), add(series="s")
    taken = []
    for claim in iter(lambda: queue.claim(database, embedded, False), None):
        taken.append(claim["id"])
        attempts.leave(database, claim, State.CANCELLED, "")
    assert taken == [earlier["id"], own["id"]]


def test_progress_that_is_written_twice_is_one_event(database, add):
    add()
    claim = queue.claim(database, owner(), False)
    report(database, claim, 0.5)
    report(database, claim, 0.5)
    assert len(events.after(database, claim["key"], claim["last_sequence"])) == 1


def test_a_cancel_outlasts_the_death_of_the_runs_server(database, add):
    run = add()
    queue.claim(database, owner(lease=LAPSED), False)
    queue.cancel(database, run["id"])
    queue.release_lapsed(database)
    assert runs.find(database, run["id"])["state"] == State.CANCELLED


def test_progress_forgives_lost_workers(database, add):
    run = add()
    for fraction in (0.1, 0.2, 0.3, 0.3, 0.3):
        claim = queue.claim(database, owner(), False)
        report(database, claim, fraction)
        attempts.lose_worker(database, claim, "exited")
    assert runs.find(database, run["id"])["error"]["reason"] == "WORKER_LOST"


def test_features_that_take_several_transactions_are_all_stored(database, add, monkeypatch):
    monkeypatch.setattr(records, "ROWS_A_PACK", 4)
    run = add()
    attempts.finish(database, queue.claim(database, owner(), False), State.SUCCEEDED, "", outcome(11), None)
    stored = runs.features_of(database, runs.find(database, run["id"]))
    assert [feature["position"] for feature in stored] == list(range(1, 12))


def test_a_period_is_not_added_to_a_series_that_changed_under_its_run(database, add):
    add(series="s")
    attempts.finish(database, queue.claim(database, owner(), False), State.SUCCEEDED, "", outcome(label="1"), None)
    (first,) = series.periods_of(database, "s")
    assert (first["selected"], series.sensitivities(database, first)) == (["x"], {"x": 0.5, "z": 0.1})
    second = add(series="s")
    claim = queue.claim(database, owner(), False)
    series.undo(database, "s", "1")
    attempts.finish(database, claim, State.SUCCEEDED, "", outcome(label="2"), first["key"])
    assert (runs.find(database, second["id"])["state"], series.periods_of(database, "s")) == (State.QUEUED, [])


def test_twin_uploads_store_one_copy_and_a_sweep_removes_what_was_never_published(database, stream):
    def chunk_count():
        return database.row(select(func.count().label("chunks")).select_from(schema.dataset_chunks))["chunks"]

    first, second = (datasets.store(database, "id", FACTS, [], stream) for _ in range(2))
    assert (first["key"], chunk_count()) == (second["key"], 3)
    assert b"".join(datasets.chunks(database, first)) == stream.read_bytes()
    for age, left in ((0, 3), (datasets.ABANDONED_SECONDS + 1, 0)):
        with database.write() as connection:
            connection.execute(update(schema.datasets).values(id=None, touched_at=database.clock - age))
        datasets.sweep(database)
        assert chunk_count() == left
