from concurrent.futures import ThreadPoolExecutor

import matplotlib
import pytest

import featsift
from featsift_server.errors import Conflict
from featsift_server.report import columns, plots, render_report
from featsift_server.report.curves import curves_of
from featsift_server.storage import runs
from tests.fixtures.calls import start_unruly, until_waiting
from tests.server.report.pages import AWKWARD_NAMES, AWKWARD_PERIODS, AWKWARD_TARGET, Page


def test_a_race_is_told_in_order_with_the_runs_own_figures(reporter, race):
    page, scores = Page(reporter.report(race)), race.result.evaluation
    assert list(page.parts) == ["answer", "size", "leaderboard", "picks", "progress", "columns", "repeat"]
    assert f"Use {len(race.selected)} of 13 columns to predict class. {' '.join(race.selected)}" in page.parts["answer"]
    assert f"{scores.score:.3f}95% interval {scores.low:.3f} to {scores.high:.3f}" in page.parts["answer"]
    assert f"all columns: {scores.all_features_score:.3f} a constant guess: 0.333" in page.parts["size"]
    winner = race.result.leaderboard[0]
    assert f"{winner.selector} {winner.score:.3f} {winner.low:.3f} to {winner.high:.3f}" in page.parts["leaderboard"]
    assert "failed: " in page.parts["leaderboard"]
    for each in race.features:
        assert f"{each.name} " in page.parts["columns"]
        assert each.reason in page.parts["columns"]
        if each.name in race.selected:
            assert f"{each.name} {each.score:.3f} {each.pick_rate:.0%}" in page.parts["picks"]
    assert "best fitness mean fitness" in page.parts["progress"]
    assert f"numpy {race.versions['numpy']}" in page.parts["repeat"]
    assert all(page.all("svg", part) for part in ("size", "leaderboard", "progress"))


def test_it_refers_to_nothing_outside_itself(reporter, race):
    tags = Page(reporter.report(race)).tags
    links = [value for *_, tag in tags for name, value in tag.items() if name.endswith(("href", "src"))]
    assert links
    assert all(link.startswith(("#", "data:")) for link in links)
    ids = [tag["id"] for *_, tag in tags if "id" in tag]
    assert len(ids) == len(set(ids))  # or one drawing would be clipped by another's frame


def test_a_plain_run_has_only_the_parts_that_it_has_data_for(client, wine_csv):
    page = Page(client.report(client.select(wine_csv, "class", selector="unruly")))
    assert list(page.parts) == ["answer", "picks", "columns", "repeat"]
    assert "does not say how well these columns predict" in page.parts["answer"]
    assert "Worth" not in page.parts["picks"]


def test_a_plugins_curve_is_drawn_and_thinned_to_its_last_point(reporter, stored, wine_csv):
    run = reporter.select(wine_csv, "class", selector="unruly", params={"steps": 700, "pause": 0.001})
    assert "unruly: top" in Page(reporter.report(run)).parts["progress"]
    (panel,) = curves_of(stored, runs.find(stored, run.id)).panels
    assert len(panel.curves["top"].main) <= 301
    assert panel.curves["top"].main[-1] == (699, max(each.score for each in run.features))


def test_searches_in_folds_are_kept_apart_from_the_one_on_all_rows(reporter, stored, wine_csv):
    run = reporter.select(wine_csv, "class", selector="ga", k=3, evaluate=True)
    fitness, size = curves_of(stored, runs.find(stored, run.id)).panels
    assert (fitness.selector, list(fitness.curves), list(size.curves)) == (
        "ga",
        ["best fitness", "mean fitness"],
        ["size"],
    )
    assert len(fitness.curves["best fitness"].trials) == 5
    assert fitness.curves["best fitness"].main[-1] == (run.details["generations"], run.details["fitness"])


@pytest.mark.parametrize(
    ("k", "sentence"),
    [
        (None, "No column was selected: none of the 30 predicts"),
        (3, "3 of 30 columns, but nothing shows that it predicts"),
    ],
)
def test_noise_is_never_recommended(reporter, rng, k, sentence):
    run = reporter.select(
        rng.normal(size=(80, 30)), rng.integers(2, size=80), selector="mi-entropy", k=k, evaluate=True
    )
    answer = Page(reporter.report(run)).parts["answer"]
    assert answer.index("No signal") < answer.index(sentence)
    assert "Use " not in answer


def test_a_numeric_target_is_scored_by_its_own_measure(reporter, wine_csv):
    run = reporter.select(wine_csv, "proline", selector="mi-entropy", k=3, evaluate=True)
    page = Page(reporter.report(run))
    assert "Scores are R² on held-out rows" in page.parts["answer"]
    assert "R²" in page.parts["size"]


def test_users_text_stays_text_and_warnings_come_first(reporter, awkward_series):
    page = Page(reporter.report(awkward_series))
    assert len(page.all("script")) == 1
    assert not page.all("img")
    assert not any("onclick" in attributes for *_, attributes in page.tags)
    assert all(name.replace("\u202e", "\\u202e") in page.parts["columns"] for name in AWKWARD_NAMES)
    assert page.parts["answer"].index("Suspected leak") < page.parts["answer"].index(f"to predict {AWKWARD_TARGET}.")
    assert page.parts["timeline"].count(AWKWARD_PERIODS[0]) == 4  # in two tables and on two axes


def test_what_looked_odd_in_the_file_is_a_warning_too(reporter, wine_csv, tmp_path):
    (tmp_path / "twins.csv").write_text(wine_csv.read_text().replace("malic_acid", "alcohol", 1))
    run = reporter.select(tmp_path / "twins.csv", "class", selector="unruly")
    assert "Duplicate names" in Page(reporter.report(run)).parts["answer"]


def test_a_timeline_ends_at_the_runs_own_period(reporter, wine_csv, tmp_path):
    header, *rows = wine_csv.read_text().splitlines()
    added = []
    for at, label in enumerate(("spring", "summer", "autumn")):
        (tmp_path / "part.csv").write_text("\n".join([header, *rows[at::3]]))
        added.append(reporter.select(tmp_path / "part.csv", "class", series="seasons", period=label, k=3 + at))
    page = Page(reporter.report(added[1]))
    assert "spring summer" in page.parts["timeline"]
    assert "autumn" not in page.parts["timeline"]
    assert sum(mark.get("aria-label") == "retained" for mark in page.all("i", "timeline")) == 3 + 4
    reporter.delete_series("seasons")
    assert "timeline" not in Page(reporter.report(added[1])).parts


def test_a_run_is_refused_until_it_has_a_result_and_then_says_that_it_was_cancelled(reporter, stored, wine_csv):
    run = start_unruly(reporter, wine_csv, steps=6, until="never")
    until_waiting(reporter, run)
    with pytest.raises(Conflict, match="no result to report; it is running"):
        render_report(stored, run.id)
    reporter.cancel(run)
    answer = Page(reporter.report(run)).parts["answer"]
    assert f"cancelled at 25%, so this is only its best so far. featsift resume {run.id}" in answer
    assert "The best so far uses 3 of 13 columns" in answer


def test_a_run_whose_worker_hung_reports_the_names_that_it_had_sent(reporter, wine_csv):
    run = start_unruly(reporter, wine_csv, fault="hang")
    best = next(event.progress.best for event in reporter.watch(run) if event.progress.best)
    reporter.cancel(run)
    page = Page(reporter.report(run))
    assert f"The best so far uses 3 columns to predict class. {' '.join(best)}" in page.parts["answer"]
    assert "columns" not in page.parts


def test_a_run_out_of_time_says_so(reporter, wine_csv):
    run = reporter.select(wine_csv, "class", selector="unruly", params={"steps": 10**6, "pause": 0.01}, time_limit=0.1)
    assert "reached its time limit, so this is only its best so far" in Page(reporter.report(run)).parts["answer"]


def test_a_failed_run_is_refused_with_its_cause(reporter, wine_csv):
    run = start_unruly(reporter, wine_csv, fault="raise")
    list(reporter.watch(run))
    with pytest.raises(featsift.FeatsiftError, match=r"no result to report; it failed: .*division by zero"):
        reporter.report(run)


def test_too_many_columns_are_cut_by_rank_with_a_statement(stored, race, monkeypatch):
    monkeypatch.setattr(columns, "MOST_PER_STATUS", 2)
    monkeypatch.setattr(columns, "READ_AT_ONCE", 3)
    ranked = [each["name"] for each in race.to_records()]
    listed = [each["name"] for each in columns.columns_of(stored, runs.find(stored, race.id)).listed]
    assert listed == [*ranked[:2], *ranked[len(race.selected) :][:2], "class"]
    assert "Of 14 columns, this page lists 5" in Page(render_report(stored, race.id)).parts["columns"]


def test_a_score_that_could_not_be_measured_leaves_a_gap(stored, race):
    result = runs.find(stored, race.id)["result"]
    evaluation = result["evaluation"] | {"all_features_score": None}
    evaluation["by_size"][0] |= dict.fromkeys(("score", "low", "high"))
    assert not any(key.label.startswith("all columns") for key in plots.by_size(evaluation, 3).keys)
    assert "<svg" in plots.leaderboard([result["leaderboard"][0] | {"low": None}], evaluation).drawings["wide"]


@pytest.mark.filterwarnings("error:Glyph")
def test_reports_drawn_at_once_are_those_drawn_alone_whatever_the_users_style(stored, race, awkward_series):
    ids = [race.id, awkward_series.id]
    alone = [render_report(stored, each) for each in ids]
    with matplotlib.rc_context({"text.usetex": True, "axes.facecolor": "black"}), ThreadPoolExecutor(2) as threads:
        before = dict(matplotlib.rcParams.items())
        assert list(threads.map(render_report, [stored] * 2, ids)) == alone
        assert dict(matplotlib.rcParams.items()) == before
