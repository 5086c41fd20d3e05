"""Stored series, on each kind of database."""

import secrets

import numpy as np
import pandas as pd
import pytest

from featsift.errors import FeatsiftError, InputError, NotFoundError
from featsift_api.v1.settings_pb2 import TASK_REGRESSION
from tests.fixtures.calls import connect, until_waiting


def period(seed, rows=300, **strengths):
    """Each column is noise plus the class times its strength."""
    rng = np.random.default_rng(seed)
    y = np.arange(rows) % 2
    return pd.DataFrame({name: rng.normal(size=rows) + y * by for name, by in strengths.items()} | {"class": y})


@pytest.fixture
def name():
    return secrets.token_hex(4)


def history(client, name):
    return [(each.label, sorted(each.selected)) for each in client.periods(name)]


def test_a_series_goes_through_every_branch_across_restarts(start_server, new_database):
    steps = [
        (period(1, a=3, b=2, c=0, d=0), ["a", "b"]),
        (period(2, a=3.2, b=2.2, c=0, d=0), ["a", "b"]),  # nobody is demoted
        (period(3, a=3, b=0, c=2, d=0), ["a", "c"]),  # b fades, and c qualifies
        (period(4, a=3, b=0, c=1, d=0), ["a"]),  # c fades, and nobody is as good as it still is
        (period(5, a=3, b=0, c=1, d=0).assign(**{"class": 1}), ["a"]),  # one class
        (period(6, b=0, c=0, d=3), ["d"]),  # a vanishes
    ]
    server = start_server(database_url=new_database())
    with connect(server) as client:
        client.select(steps[0][0], "class", series="s", k=2, params={"preset": "classic"})
        for number, (table, _) in enumerate(steps[1:], 2):
            if number in (3, 6):
                server.stop()
                server.start()
            client.select(table, series="s", **({"k": 1} if number == 6 else {}))
        periods = client.periods("s")
    assert [sorted(each.selected) for each in periods] == [picks for _, picks in steps]
    assert [each.turnover for each in periods[1:]] == [0, 0.5, 0.5, 0, 1]
    assert "only one class" in periods[4].remark
    assert periods[5].remark == "k changed from 2 to 1"
    assert {each.name: each.entered for each in periods[5].changes} == {"d": True, "a": False}


def test_sending_a_period_again_changes_nothing_and_other_data_under_its_label_is_refused(client, name):
    may, june = period(1, a=3, b=0), period(2, a=0, b=3)
    client.select(may, "class", series=name, period="May", k=1, params={"preset": "classic"})
    client.select(june, series=name, period="June")
    before = history(client, name)
    again = client.select(may[["b", "class", "a"]], series=name, period="May")
    assert (again.selected, again.warnings[0].code) == (["a"], "PERIOD_REPEATED")
    client.select(june, series=name)
    with pytest.raises(InputError, match='"May" with other data'):
        client.select(june, series=name, period="May")
    assert history(client, name) == before == [("May", ["a"]), ("June", ["b"])]


def test_undo_takes_back_the_last_period_and_its_settings(client, name):
    client.select(period(1, a=3, b=2), "class", series=name, k=1)
    client.select(period(2, a=3, b=2), series=name, k=2)
    assert client.undo(name).label == "2"
    assert client.select(period(3, a=3, b=2), series=name).selected == ["a"]
    client.undo(name)
    client.undo(name)
    with pytest.raises(NotFoundError):
        client.series(name)


def test_a_replay_gives_what_its_periods_give_one_by_one(client, name):
    tables = {9: period(1, a=3, b=0, c=1), 10: period(2, a=0, b=3, c=1), 11: period(3, a=0, b=3, c=1)}
    shuffled = pd.concat([tables[month].assign(month=month) for month in (10, 11, 9)])
    replay = client.select(shuffled, "class", series=name, period_column="month", k=2)
    for month, table in tables.items():
        alone = client.select(table, "class", series=f"{name}-alone", period=str(month), k=2)
    assert history(client, name) == history(client, f"{name}-alone")
    assert [label for label, _ in history(client, name)] == ["9", "10", "11"]
    assert replay.features[:3] == alone.features[:3]
    assert client.predict(replay, tables[9]).equals(client.predict(alone, tables[9]))


def test_an_exclusion_outlasts_a_period_without_its_column(client, name):
    client.select(period(1, a=1, leak=9), "class", series=name, exclude=["leak"], k=1)
    client.select(period(2, a=1, b=0), series=name)
    assert client.select(period(3, a=1, leak=9), series=name).selected == ["a"]
    assert not any(each.remark for each in client.periods(name))


def test_a_series_can_start_from_an_approved_run(client, name):
    approved = client.select(period(1, a=2, b=2.1, c=0), "class", selector="anova", k=1, exclude=["b"])
    assert client.select(period(2, a=2, b=2.1, c=0), series=name, from_run=approved.id, exclude=["c"]).selected == ["a"]


def test_runs_on_one_series_take_turns_and_only_success_adds_a_period(client, name, tmp_path):
    params = {"steps": 2, "until": str(tmp_path / "go")}
    first = client.start(period(1, a=1, b=1, c=1), "class", series=name, selector="unruly", params=params)
    second = client.start(period(2, a=1, b=1, c=1), series=name, params={"until": "", "fault": "raise"})
    third = client.start(period(3, a=1, b=1, c=1), series=name, params={"fault": ""})
    until_waiting(client, first)
    assert [client.run(run).attempt for run in (second, third)] == [0, 0]
    (tmp_path / "go").touch()
    client.wait(third)
    with pytest.raises(FeatsiftError):
        client.wait(second)
    assert [each.run_id for each in client.periods(name)] == [first.id, third.id]


def test_a_period_that_is_older_than_the_last_is_refused(client, name):
    months = [period(seed, a=3, b=0).assign(month=month) for seed, month in enumerate((3, 2))]
    client.select(months[0], "class", series=name, period_column="month", selector="anova", k=1)
    with pytest.raises(InputError, match='"2" is earlier than "3"'):
        client.select(months[1], series=name)
    client.select(period(3, a=3, b=0), series=name, period="2026-03")
    with pytest.raises(InputError, match='"2026-02-15" is earlier than "2026-03"'):
        client.select(period(4, a=3, b=0), series=name, period="2026-02-15")
    assert [label for label, _ in history(client, name)] == ["3", "2026-03"]


def test_a_replay_orders_dates_that_were_read_as_text(client, name):
    table = pd.concat([period(seed, a=3).assign(month=month) for seed, month in enumerate(("2026-10", "2026-09"))])
    reading = {"kinds": {"month": "category"}}
    client.select(table, "class", series=name, period_column="month", selector="anova", k=1, reading=reading)
    assert [label for label, _ in history(client, name)] == ["2026-09", "2026-10"]


def test_a_replay_keeps_the_task_of_its_first_period(client, name, rng):
    first = pd.DataFrame({"x": rng.random(200), "class": rng.random(200), "month": 1})
    last = pd.DataFrame({"x": rng.random(200), "class": np.arange(200) % 2.0, "month": 2})
    run = client.select(pd.concat([first, last]), "class", series=name, period_column="month", selector="anova", k=1)
    assert run.result.task == client.series(name).settings.task == TASK_REGRESSION
    assert client.predict(run, last)["prediction"].nunique() > 2


def test_a_stored_dataset_with_other_kinds_than_its_series_is_refused(client, name, tmp_path):
    for seed, codes in enumerate((["7", "8", "A"], ["7", "8", "9"])):
        period(seed, a=1).assign(code=codes * 100).to_csv(tmp_path / f"{seed}.csv", index=False)
    client.select(tmp_path / "0.csv", "class", series=name, selector="anova", k=1)
    with pytest.raises(InputError, match='"code" as category, but this dataset has it as number'):
        client.select(f"@{client.upload(tmp_path / '1.csv').id}", series=name)
    client.select(tmp_path / "1.csv", series=name)
    assert client.select(tmp_path / "1.csv", series=name, period="on purpose", reading={"kinds": {"code": "number"}})


def test_a_run_drops_its_checkpoints_when_its_series_has_changed(client, name, tmp_path):
    table = pd.concat([period(month, a=1, b=1, c=1, d=1).assign(month=month) for month in (5, 6)])
    waits = {"steps": 4, "until": str(tmp_path / "go")}
    client.select(period(1, a=1, b=1, c=1), "class", series=name, selector="unruly")
    run = client.start(table, series=name, period_column="month", params=waits)
    until_waiting(client, run)
    client.cancel(run)
    client.undo(name)
    (tmp_path / "go").touch()
    client.resume(run)
    steps = [x for event in client.watch(run) for curve in event.curves if curve.scope == "period 2" for x in curve.x]
    assert steps == [0, 1, 0, 1, 2, 3], "the second period is now other rows, so it starts again"
