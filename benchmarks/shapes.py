"""Generated tables of eight shapes that nothing was tuned to, at a usual size and at ten times it."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

SIZES = {
    "tiny": (60, 8),
    "wide": (150, 3000),
    "tall": (40_000, 20),
    "categories": (5000, 30),
    "a third missing": (3000, 60),
    "100 classes": (3000, 60),
    "numeric target": (3000, 60),
    "sparse 0/1": (2000, 400),
}


def table(shape: str, scale: int) -> pd.DataFrame:
    """Six columns decide the target, `y`. A wide table grows in columns, the others in rows."""
    rows, columns = SIZES[shape]
    rows, columns = (rows, columns * scale) if shape == "wide" else (rows * scale, columns)
    rng = np.random.default_rng(7)
    values = rng.normal(size=(rows, columns))
    y = values[:, :4].sum(axis=1) + 2 * values[:, 4] * values[:, 5] + rng.normal(size=rows)
    if shape != "numeric target":
        y = pd.qcut(y, 100 if shape == "100 classes" else 3, labels=False)
    if shape == "a third missing":
        values[rng.random(values.shape) < 1 / 3] = np.nan
    frame = pd.DataFrame((values > 1.9).astype(np.int8) if shape == "sparse 0/1" else values).add_prefix("x")
    if shape == "categories":
        for name, levels in zip(frame.columns[:25], [4, 12, 50, 3, 2000] * 5, strict=True):
            frame[name] = pd.qcut(frame[name], levels, labels=False).map("level {}".format).astype("category")
    return frame.assign(y=y)


def both_sizes() -> Iterator[tuple[str, pd.DataFrame, pd.DataFrame]]:
    return ((shape, table(shape, 1), table(shape, 10)) for shape in SIZES)
