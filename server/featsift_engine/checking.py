"""What can be said of a run's settings without its data."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from featsift_engine import auto
from featsift_engine.evaluation.scores import find_score
from featsift_engine.names import no_such
from featsift_engine.params import resolve_params
from featsift_engine.registry import Registry
from featsift_engine.selecting import check_weights
from featsift_engine.settings import DEFAULT_MODEL, MOST_FOLDS, USUAL_FOLDS, Judge, Settings
from featsift_sdk import Refusal

USUAL_CONTESTANTS = (
    "ga", "mi-entropy", "scale-bound", "stepwise",
    "mi", "mrmr", "jmi", "cmim", "relieff", "multisurf", "anova", "importance",
)  # fmt: skip


def check_settings(settings: Settings, registry: Registry) -> Settings:
    """Refuse what cannot run. The answer has every parameter as plain JSON, and a comparison's contestants."""
    if settings.compare:
        contestants = list(dict.fromkeys(settings.contestants)) or _usual_contestants(settings, registry)
        for name, given in settings.params.items():
            if name not in contestants:
                raise Refusal("UNKNOWN_PARAMETER", no_such("contestant", name, contestants, "this comparison"))
            if not isinstance(given, Mapping):
                raise Refusal("BAD_PARAMETER", f"in a comparison, set a parameter as {name}.KEY=VALUE")
        params = {name: _resolved(name, settings.params.get(name), settings, registry) for name in contestants}
        settings = replace(settings, contestants=contestants, params=params)
    else:
        settings = replace(settings, params=_resolved(settings.selector, settings.params, settings, registry))
    judge_of(settings, registry)
    return settings


def model_of(settings: Settings, registry: Registry) -> tuple[str, Mapping[str, Any]]:
    """The model that judges and predicts, with its parameters: `--model`, else the selector's own, else the default."""
    own = None if settings.compare else registry.selector(settings.selector).model
    name = settings.model or own or DEFAULT_MODEL
    known = registry.find("model", name).plugin.params_type.model_fields
    if name == own:
        return name, {key: value for key, value in settings.params.items() if key in known}
    unbalanced = "balanced" in known and settings.score and not find_score(settings.score).balanced
    return name, {"balanced": False} if unbalanced else {}


def judge_of(settings: Settings, registry: Registry) -> Judge:
    folds = USUAL_FOLDS if settings.folds is None else settings.folds
    if not 2 <= folds <= MOST_FOLDS:
        raise Refusal("BAD_FOLDS", f"folds is {folds}, but must be from 2 to {MOST_FOLDS}")
    return Judge(settings.score and find_score(settings.score).name, *model_of(settings, registry), folds)


def _resolved(name: str, given: Mapping[str, Any] | None, settings: Settings, registry: Registry) -> dict[str, Any]:
    selector = registry.selector(name)
    params = resolve_params(selector, given)
    if settings.weight:
        check_weights(selector, params)
    if isinstance(params, auto.Params):
        for candidate in params.candidates:
            registry.selector(candidate)
    return params.model_dump(mode="json", by_alias=True)


def _usual_contestants(settings: Settings, registry: Registry) -> list[str]:
    selectors = [registry.selector(name) for name in USUAL_CONTESTANTS]
    return [each.name for each in selectors if not settings.weight or each.accepts(resolve_params(each, {})).weights]
