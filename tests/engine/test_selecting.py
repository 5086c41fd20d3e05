"""What the engine does around any selector: adapting the problem, and checking and completing the answer."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from featsift_engine import checkpoints
from featsift_engine.settling import BadSelection, settle
from featsift_sdk import Selection
from tests.fixtures.problems import make_problem, run_on

COLUMNS = 6
subsets = st.lists(st.integers(0, COLUMNS - 1), unique=True)


def problem_of(**fields):
    return make_problem(np.zeros((4, COLUMNS)), [0, 1, 0, 1], **fields)


@given(order=subsets, forced=subsets, k=st.integers(1, COLUMNS), has_size=st.booleans())
def test_any_valid_answer_becomes_a_whole_order_with_forced_columns_first_and_k_honoured(order, forced, k, has_size):
    k = max(k, len(forced))
    answer = Selection(np.array(order, int), size=len(order) if has_size else None)
    settled = settle(answer, problem_of(k=k, forced=np.array(forced, int)), "it")
    wanted = list(dict.fromkeys([*forced, *order]))
    assert sorted(settled.order) == list(range(COLUMNS))
    assert settled.order[: len(wanted)].tolist() == wanted
    assert len(settled.selected) == k


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ([0, 1], "not a Selection"),
        (Selection(np.array([0, COLUMNS])), "not whole numbers from 0"),
        (Selection(np.array([1, 1])), "a column twice"),
        (Selection(np.array([1]), size=2), "a size of 2"),
        (Selection(np.array([1]), np.ones(2)), "scores of shape"),
        (Selection(np.array([1]), np.full(COLUMNS, np.nan)), "not finite"),
        (Selection(np.array([1]), details={"odd": {1}}), "must be JSON"),
    ],
)
def test_a_broken_answer_is_refused_with_its_fault(answer, words):
    with pytest.raises(BadSelection, match=words):
        settle(answer, problem_of(), "it")


def test_several_targets_each_get_their_column(rng):
    x = rng.normal(size=(5, 300))
    columns = {f"x{index}": x[index] for index in range(5)} | {"first": x[1] * 2, "second": x[3] + 5}
    assert set(run_on(columns, ("first", "second"), selector="anova", k=2).result.selected) == {"x1", "x3"}


def test_a_checkpoint_keeps_arrays_and_a_generators_state_but_no_objects(rng):
    state = {"rng": rng.bit_generator.state, "nested": [{"array": np.eye(2, dtype=np.float32)}], "text": "a\nb"}
    loaded = checkpoints.decode(checkpoints.encode(state))
    np.testing.assert_equal(loaded, state)
    assert loaded["nested"][0]["array"].dtype == np.float32
    with pytest.raises((TypeError, ValueError)):
        checkpoints.encode({"code": np.array([print])})


def test_codes_with_rare_values_are_taken_as_a_quantity_with_a_warning(rng):
    y = np.minimum(rng.geometric(0.2, size=300), 15)
    columns = {"x": y + rng.normal(size=300), "noise": rng.normal(size=300), "y": y}
    guessed, told = (run_on(columns, selector="anova", k=1, task=task) for task in ("", "regression"))
    assert guessed.result.task == "regression"
    assert {notice.code for notice in guessed.warnings} - {notice.code for notice in told.warnings} == {"TASK_IN_DOUBT"}
