"""Transform, predict and export."""

import csv

import numpy as np
import pandas as pd
import pytest

from featsift.errors import InputError
from featsift_api.v1 import output_pb2 as api
from featsift_api.v1.output_pb2_grpc import OutputServiceStub
from tests.fixtures.calls import call, connect, refusal


@pytest.fixture(scope="module")
def client(server):
    with connect(server) as client:
        yield client


@pytest.fixture(scope="module")
def coded_run(client, tmp_path_factory):
    """The code alone decides the label."""
    path, rng = tmp_path_factory.mktemp("outputs") / "train.csv", np.random.default_rng(0)
    labels = {"01": "=1+1", "02": "-1", "A": "+"}
    path.write_text("@noise,code,y\n" + "".join(f"{rng.random()},{code},{labels[code]}\n" for code in [*labels] * 40))
    return client.select(path, "y", selector="mi-entropy", k=2)


def test_a_later_file_is_matched_by_name_and_read_as_the_first_was(client, coded_run, tmp_path):
    (tmp_path / "later.csv").write_text("extra,code,@noise\nx,02,0.5\nx,01,0.5\n")
    predicted = client.predict(coded_run, tmp_path / "later.csv", scores=True).to_pandas()
    assert list(predicted.pop("prediction")) == ["-1", "=1+1"]
    assert list(predicted.idxmax(axis=1)) == ["probability_-1", "probability_=1+1"]
    assert np.allclose(predicted.sum(axis=1), 1)


def test_a_dataset_that_was_read_by_itself_keeps_the_runs_categories(client, coded_run, tmp_path):
    (tmp_path / "alone.csv").write_text("code,@noise\n2,0.5\n1,0.5\n")
    stored = client.upload(tmp_path / "alone.csv")
    assert client.predict(coded_run, f"@{stored.id}")["prediction"].to_pylist() == ["-1", "=1+1"]


def test_codes_that_a_data_frame_made_numbers_keep_their_meaning(client, coded_run):
    frame = pd.DataFrame({"code": [2, 1], "@noise": 0.5})
    assert list(client.predict(coded_run, frame)["prediction"]) == ["-1", "=1+1"]


def test_true_and_false_may_come_back_as_one_and_zero(client):
    flags = np.arange(60) % 2
    run = client.select(pd.DataFrame({"flag": flags == 1, "y": flags}), "y", selector="mi", k=1)
    assert list(client.predict(run, pd.DataFrame({"flag": [1, 0]}))["prediction"]) == [1, 0]


def test_inline_rows_with_an_unseen_category_get_a_prediction(server, coded_run):
    rows = {"columns": [{"name": "code", "texts": ["A", "new"]}, {"name": "@noise", "numbers": [0.5, float("nan")]}]}
    (answer,) = call(server, OutputServiceStub, "Predict", api.PredictRequest(run=coded_run.id, rows=rows))
    first, second = answer.rows.columns[0].texts
    assert first == "+"
    assert [warning.code for warning in answer.warnings] == ["UNSEEN_LABELS"]
    assert second in ("=1+1", "-1", "+")


def test_a_missing_column_is_named(client, coded_run):
    for use in (client.predict, client.transform):
        with pytest.raises(InputError, match='"code"'):
            use(coded_run, pd.DataFrame({"@noise": [0.1, 0.2]}))


def test_a_csv_runs_no_formula_and_leaves_numbers_and_signs_alone(client, coded_run, tmp_path):
    client.transform(coded_run, output=tmp_path / "out.csv")
    header, *rows = csv.reader((tmp_path / "out.csv").read_text().splitlines())
    assert header == ["code", "'@noise", "y"]
    assert [(row[0], row[2]) for row in rows[:3]] == [("01", "'=1+1"), ("02", "-1"), ("A", "+")]


@pytest.mark.parametrize(
    ("ending", "read"),
    [
        ("parquet", pd.read_parquet),
        ("arrow", pd.read_feather),
        ("tsv", lambda path: pd.read_table(path, engine="pyarrow")),
    ],
)
def test_a_table_of_many_batches_comes_back_unchanged(client, rng, tmp_path, ending, read):
    frame = pd.DataFrame({"x": rng.random(150_000), "y": rng.integers(2, size=150_000)})
    client.transform(client.select(frame, "y", selector="anova", k=1), output=tmp_path / f"out.{ending}")
    pd.testing.assert_frame_equal(read(tmp_path / f"out.{ending}"), frame, check_dtype=False, check_exact=True)


def test_labels_come_back_as_given_for_each_of_several_targets(client, rng):
    x = rng.normal(size=(200, 2))
    frame = pd.DataFrame({"a": x[:, 0], "b": x[:, 1], "flag": x[:, 0] > 0, "size": np.where(x[:, 1] > 0, 70, 5)})
    predicted = client.predict(client.select(frame, ["flag", "size"], selector="mi-entropy", k=2), frame)
    assert [dtype.kind for dtype in predicted.dtypes] == ["b", "i"]
    assert (predicted["prediction_flag"] == frame["flag"]).mean() > 0.9
    assert (predicted["prediction_size"] == frame["size"]).mean() > 0.9


def test_a_numeric_target_is_predicted_and_has_no_class_scores(client, rng):
    frame = pd.DataFrame({"x": rng.normal(size=300), "noise": rng.normal(size=300)}).eval("y = 3 * x + 100")
    run = client.select(frame, "y", selector="anova", k=1)
    assert np.abs(client.predict(run, frame)["prediction"] - frame["y"]).mean() < 0.5
    with pytest.raises(InputError, match="--scores"):
        client.predict(run, scores=True)


def test_export_names_the_columns_and_classes_or_says_why_it_cannot(client, coded_run, wine_csv):
    run = client.select(wine_csv, "class", selector="scale-bound", k=4)
    exported = client.export(run)
    assert exported["columns"] == run.selected
    assert exported["classes"] == sorted(pd.read_csv(wine_csv)["class"].unique())
    with pytest.raises(InputError, match="cannot be exported"):
        client.export(coded_run)


def test_a_run_that_selected_nothing_has_no_rows_to_give(server, client, rng):
    run = client.select(pd.DataFrame({"x": rng.random(200), "y": np.arange(200) % 2}), "y", selector="anova")
    request = api.TransformRequest(run=run.id, rows={"columns": [{"name": "x", "numbers": [0.5]}]})
    assert "selected no columns" in refusal(server, OutputServiceStub, "Transform", request).details()
