from featsift_gini.selector import gini_gains
from featsift_sdk import Context, Floats, Problem, Sensitivity, hookimpl


class GiniSensitivity(Sensitivity):
    """How much a column's bins lower the Gini impurity of the classes."""

    name = "gini"

    def measure(self, problem: Problem, context: Context) -> Floats:
        return gini_gains(problem, 5, context)


@hookimpl
def featsift_sensitivities() -> list[Sensitivity]:
    return [GiniSensitivity()]
