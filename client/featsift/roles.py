"""The target, weight, group and time, each given as columns' names or as the values themselves."""

from typing import Any

from featsift.errors import InputError, issue_warning
from featsift.messages import names
from featsift.sources import in_memory

ROLES = ("target", "weight", "group", "time")


def with_roles(data: Any, options: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """The data and the options, once values that were given in place of a name have joined the table."""
    table, named = data, dict(options)
    for role in ROLES:
        given = options.get(role)
        if given is None or isinstance(given, str):
            continue
        if in_memory(data):
            from featsift import frames

            if frames.is_reordered(data, given):
                issue_warning(f"The {role}'s index is in another order than the table's; rows are matched by position.")
            table, columns = frames.with_role(frames.to_arrow(table), role, given)
        elif isinstance(given, list | tuple):
            columns = names(given)
        else:
            raise InputError(
                f"with a file or a stored dataset, the {role} must be a column's name", reason="BAD_SETTING"
            )
        if role != "target" and len(columns) != 1:
            raise InputError(f"the {role} must be one column, not {len(columns)}", reason="BAD_SETTING")
        named[role] = columns if role == "target" else columns[0]
    return table, named
