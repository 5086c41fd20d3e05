"""Any installed selector as a scikit-learn transformer. It runs in this process, with no server and no database."""

import re
import warnings
from collections.abc import Mapping, Sequence
from functools import lru_cache
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
import psutil
import pyarrow as pa
from scipy.sparse import issparse
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import check_consistent_length, check_random_state
from sklearn.utils._set_output import _get_output_config
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from featsift import frames
from featsift_engine.answer import answer, with_cautions
from featsift_engine.columns import as_codes, with_stored_type
from featsift_engine.kinds import Kind, kind_of
from featsift_engine.names import no_such
from featsift_engine.prepare import RoleColumns, prepare
from featsift_engine.run import start
from featsift_engine.settings import DEFAULT_SELECTOR, Settings
from featsift_engine.table import Table
from featsift_engine.targets import CLASSIFICATION, REGRESSION, RawTarget
from featsift_sdk import Bools, Ints, Refusal

MEMORY_SHARE = 1 / 3  # of free memory, for a sparse table made dense; selecting needs the rest


class Selector(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """Selects columns of an array, a sparse matrix, or a pandas or Polars frame with strings and missing values.

    `selector` names an installed selector, and `params` sets its parameters. Without `k` the size is chosen, and may
    be zero. `keep` forces columns in, by name or position. `task` is "classification" or "regression", by default as
    the target suggests. `screen` sets aside constants, duplicates and identifiers first.

    Fitting sets `selected_` (positions, in pick order), `scores_` (NaN for a column that was set aside),
    `step_scores_`, `set_aside_` (position to reason), `details_` and `evaluation_`.

    >>> from sklearn.datasets import load_wine
    >>> Selector("jmi", k=3).fit_transform(*load_wine(return_X_y=True)).shape
    (178, 3)
    """

    __metadata_request__fit: ClassVar[dict[str, None]] = {"sample_weight": None, "groups": None}

    def __init__(
        self,
        selector: str = DEFAULT_SELECTOR,
        k: int | None = None,
        *,
        params: Mapping[str, Any] | None = None,
        keep: Sequence[str | int] | None = None,
        task: str | None = None,
        screen: bool = True,
        random_state: Any = 0,
    ) -> None:
        self.selector = selector
        self.k = k
        self.params = params
        self.keep = keep
        self.task = task
        self.screen = screen
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, **fit_params: Any) -> Self:
        """`y` may hold several targets. `fit_params` are `sample_weight`, which is relative, and `groups`."""
        X = self._checked(X)
        roles = _roles(X, y, **fit_params)
        names = getattr(self, "feature_names_in_", None)
        names = _numbered(self.n_features_in_) if names is None else names.tolist()
        settings = self._settings(names)
        table, offered = _table(X, names, settings.keep)
        prepared = prepare(table, roles, settings, screening=self.screen)
        context = start(settings, None)
        answered = answer(prepared.problem, settings, context)
        if answered.signal_tested:  # a plain call of a selector stays one
            answered = with_cautions(answered, prepared.problem, context)

        selection, usable = answered.selection, offered[prepared.usable]
        self.selected_ = usable[selection.selected]
        self.scores_ = np.full(len(names), np.nan)
        self.scores_[usable] = selection.scores
        self.step_scores_ = None if selection.step_scores is None else selection.step_scores[: len(self.selected_)]
        self.set_aside_ = dict.fromkeys(np.delete(np.arange(len(names)), offered).tolist(), "DATE_WITHOUT_ROLE")
        self.set_aside_ |= {int(at): reason.code for reason in prepared.set_aside for at in offered[reason.columns]}
        self.details_, self.evaluation_ = selection.details, answered.evaluation
        for notice in [*selection.warnings, *prepared.warnings]:
            warnings.warn(f"{notice.code}: {notice.message}", stacklevel=2)
        return self

    def transform(self, X: Any) -> Any:
        """The selected columns, in the table's order."""
        if not _is_frame(X):
            return super().transform(X)
        # Columns are taken before any array is made, so that those left out cannot spoil its type.
        check_is_fitted(self)
        validate_data(self, X, skip_check_array=True, reset=False)
        kept = self._transform(X if len(self.selected_) or hasattr(X, "iloc") else np.empty(X.shape))
        return np.asarray(kept) if _get_output_config("transform", self)["dense"] == "default" else kept

    def _get_support_mask(self) -> Bools:
        check_is_fitted(self, "selected_")
        return np.isin(np.arange(self.n_features_in_), self.selected_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
        tags.target_tags.required = tags.target_tags.multi_output = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _checked(self, X: Any) -> Any:
        if issparse(X):
            X = _dense(X)
        if _is_frame(X) and not all(X.shape):
            raise Refusal("EMPTY_TABLE", f"X has {X.shape[0]} rows and {X.shape[1]} columns")
        is_ready = _is_frame(X) or (type(X) is np.ndarray and X.ndim == 2 and X.size > 0 and X.dtype.kind == "f")
        return validate_data(self, X, skip_check_array=is_ready, dtype=None, ensure_all_finite=False)

    def _settings(self, names: Sequence[str]) -> Settings:
        wanted = [self.keep] if isinstance(self.keep, str | int) else [] if self.keep is None else self.keep
        keep = list(dict.fromkeys(_name_of(column, names) for column in wanted))
        if self.k is not None and not (isinstance(self.k, Integral) and self.k >= max(1, len(keep))):
            message = f"k is {self.k!r}, but must be a whole number, at least 1, with room for the kept columns"
            raise Refusal("BAD_K", message)
        if self.task not in (None, CLASSIFICATION, REGRESSION):
            raise Refusal("BAD_TASK", no_such("task", str(self.task), [CLASSIFICATION, REGRESSION]))
        state = self.random_state
        seed = int(state) if isinstance(state, Integral) else int(check_random_state(state).randint(2**31 - 1))
        k = self.k and int(self.k)
        return Settings(
            selector=self.selector, params=self.params or {}, k=k, seed=seed, keep=keep, task=self.task or ""
        )


def _is_frame(X: Any) -> bool:
    return hasattr(X, "columns")


@lru_cache(maxsize=1)
def _numbered(count: int) -> Sequence[str]:
    return tuple(f"x{place}" for place in range(count))


def _name_of(column: str | int, names: Sequence[str]) -> str:
    if isinstance(column, Integral) and 0 <= column < len(names):
        return names[int(column)]
    if column not in names:
        raise Refusal("UNKNOWN_COLUMN", no_such("column", str(column), names, "X"))
    return str(column)


def _dense(X: Any) -> Any:
    dtype = np.result_type(X.dtype, np.float32)
    size, limit = int(X.shape[0]) * int(X.shape[-1]) * dtype.itemsize, psutil.virtual_memory().available * MEMORY_SHARE
    if size > limit:
        message = (
            f"the sparse table of {X.shape[0]:,} × {X.shape[-1]:,} would take {size / 1e9:,.1f} GB when made dense, and"
            f" the limit is {limit / 1e9:,.1f} GB, a third of the free memory; drop rare columns or sample the rows"
        )
        raise Refusal("TABLE_TOO_LARGE", message)
    return X.astype(dtype).toarray()


def _table(X: Any, names: Sequence[str], keep: Sequence[str]) -> tuple[Table, Ints]:
    """The columns on offer, and their positions. An array of floats is not copied; dates are left out unless kept."""
    if hasattr(X, "dtypes") and all(
        re.fullmatch(r"(?i)(float|u?int)(8|16|32|64)", str(each)) for each in set(X.dtypes)
    ):
        numbers = X.to_numpy()  # far quicker than column by column
        X = X if numbers.dtype == object else numbers
    if not _is_frame(X) and X.dtype.kind in "fiu":
        dtype = np.float32 if np.can_cast(X.dtype, np.float32) else np.float64
        return Table(names, X.astype(dtype, copy=False)), np.arange(len(names))
    columns = [with_stored_type(column, name) for column, name in zip(frames.to_arrow(X).columns, names, strict=True)]
    offered = [at for at, column in enumerate(columns) if kind_of(column.type) is not Kind.TIME or names[at] in keep]
    if not offered:
        raise Refusal("NOTHING_VARIES", "X has no columns to select from; dates are left out unless they are kept")
    return Table.from_arrow(pa.table(columns, names=list(names)).select(offered)), np.array(offered)


def _roles(X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> RoleColumns:
    """Rows are matched by position, whatever their index."""
    if y is None:
        raise Refusal("NO_TARGET", "Selector requires y to be passed, but the target y is None")
    if sample_weight is not None:
        sample_weight = check_array(sample_weight, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
        if sample_weight.ndim != 1 or not sample_weight.any():
            raise Refusal("BAD_WEIGHTS", "sample_weight must hold one weight for each row, and not all of them zero")
    check_consistent_length(X, y, sample_weight, groups)
    return RoleColumns(
        [RawTarget.from_arrow(name, column) for name, column in _columns(y, "y")],
        weights=sample_weight,
        groups=None if groups is None else as_codes(_columns(groups, "groups")[0][1])[0],
    )


def _columns(given: Any, role: str) -> list[tuple[str, pa.ChunkedArray]]:
    if not hasattr(given, "shape"):
        given = np.asarray(given, object if isinstance(given, list | tuple) else None)
    given = given.toarray() if issparse(given) else given
    table = frames.to_arrow(given if len(given.shape) > 1 else {getattr(given, "name", None) or role: given})
    return [
        (name, with_stored_type(column, name)) for name, column in zip(table.column_names, table.columns, strict=True)
    ]
