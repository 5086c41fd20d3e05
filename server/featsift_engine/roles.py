"""Which columns the settings name, and for what. It needs the names alone, so it can refuse before a run starts."""

from collections.abc import Sequence
from dataclasses import replace

from featsift_engine.names import match_columns, no_such
from featsift_engine.settings import Settings
from featsift_sdk import Refusal


def resolve_columns(settings: Settings, names: Sequence[str], where: str) -> Settings:
    """The settings with each pattern and range replaced by exact names."""
    known = set(names)

    def find(wanted: str) -> list[str]:
        if found := [wanted] if wanted in known else match_columns(wanted, names):
            return found
        if known.issuperset(part.strip() for part in wanted.split(",")):
            raise Refusal("UNKNOWN_COLUMN", f'no column "{wanted}" in {where}; repeat the option for each column')
        raise Refusal("UNKNOWN_COLUMN", no_such("column", wanted, names, where))

    def several(wanted: Sequence[str], but: Sequence[str] = ()) -> list[str]:
        """A pattern passes over columns that have a role; naming one outright is a contradiction."""
        taken = set(but) - set(wanted)
        return list(dict.fromkeys(name for each in wanted for name in find(each) if name not in taken))

    def one(wanted: str) -> str:
        if wanted and len(found := find(wanted)) > 1:
            raise Refusal("AMBIGUOUS_COLUMN", f'"{wanted}" matches {len(found)} columns in {where}; name one')
        return wanted and find(wanted)[0]

    if not settings.targets:
        raise Refusal("NO_TARGET", "no target: name the column to predict with --target")
    resolved = replace(
        settings,
        targets=several(settings.targets),
        weight=one(settings.weight),
        group=one(settings.group),
        time=one(settings.time),
        period_column=one(settings.period_column),
    )
    roles = roles_of(resolved)
    keep = several(settings.keep, but=list(roles))
    resolved = replace(resolved, keep=keep, exclude=several(settings.exclude, but=[*roles, *keep]))
    _refuse_contradictions(resolved)
    return resolved


def roles_of(settings: Settings) -> dict[str, str]:
    """Column to role, for the columns that are not candidates because they serve the run."""
    single = {
        "period": settings.period_column,
        "time": "" if settings.time in settings.keep else settings.time,  # kept, it also carries a trend
        "group": settings.group,
        "weight": settings.weight,
    }
    return {name: role for role, name in single.items() if name} | dict.fromkeys(settings.targets, "target")


def _refuse_contradictions(settings: Settings) -> None:
    roles = roles_of(settings)
    serving = [name for name in (settings.weight, settings.group, settings.time, settings.period_column) if name]
    clashes = [
        *((name, "kept", f"the {roles[name]}") for name in settings.keep if name in roles),
        *((name, "kept", "excluded") for name in set(settings.keep) & set(settings.exclude)),
        *((name, "the target", "excluded") for name in set(settings.targets) & set(settings.exclude)),
        *((name, "the target", "a weight, group, time or period") for name in serving if name in settings.targets),
    ]
    if clashes:
        name, first, second = min(clashes)
        raise Refusal("CONFLICTING_ROLES", f'column "{name}" cannot be both {first} and {second}')
    if settings.k is not None and settings.k < max(1, len(settings.keep)):
        raise Refusal("BAD_K", f"k is {settings.k}, but must be at least 1 and leave room for the kept columns")
