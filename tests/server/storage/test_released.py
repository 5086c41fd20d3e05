"""What a released version stored opens whole in this one.

Each database holds wine with an evaluated run of classic `mi-entropy`, and the series `cellar` of two periods.
"""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from tests.fixtures.calls import connect

RELEASED = sorted(Path(__file__).with_name("released").glob("*.db"))
CLASSIC = ["flavanoids", "proline", "color_intensity", "malic_acid", "magnesium", "ash"]


@pytest.mark.parametrize("released", RELEASED, ids=lambda path: path.stem)
def test_runs_tables_and_series_are_all_there_and_still_work(released, start_server, wine_csv, tmp_path):
    wine = pd.read_csv(wine_csv)
    with connect(start_server(database_url=f"sqlite:///{shutil.copy(released, tmp_path)}")) as client:
        run = client.run(client.runs()[-1])
        assert (run.selected, len(run.features)) == (CLASSIC, 14)
        assert run.result.evaluation.score > 0.9
        assert list(client.watch(run))[-1].run == run.message
        pd.testing.assert_frame_equal(client.transform(run).to_pandas()[CLASSIC], wine[CLASSIC], check_dtype=False)
        assert (client.predict(run, wine)["prediction"] == wine["class"]).mean() > 0.9
        assert CLASSIC[0] in client.report(run)
        retained = list(client.periods("cellar")[-1].selected)
        assert set(client.select(wine, series="cellar").selected) == set(retained)
        assert [period.label for period in client.periods("cellar")] == ["1", "2", "3"]
