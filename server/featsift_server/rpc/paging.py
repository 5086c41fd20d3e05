"""Pages that end at a count or at a size, whichever comes first, so that no message nears gRPC's limit."""

import base64
import json
from collections.abc import Callable
from typing import Any, Protocol, TypeVar

from google.protobuf.message import Message

from featsift_server.errors import Invalid
from featsift_server.records import Record
from featsift_server.rpc.messages import MESSAGE_BYTES

Item = TypeVar("Item", bound=Message)


class Request(Protocol):
    page_size: int
    page_token: str


def page(
    request: Request | None,
    fetch: Callable[[Any, int], list[Record]],
    cursor: str,
    convert: Callable[[Record], Item],
    most: int,
) -> tuple[list[Item], str]:
    """The items and the next token. `fetch(after, limit)` continues from a value of the records' key `cursor`."""
    size = min((request and request.page_size) or most, most)
    records = fetch(_position(request.page_token, cursor) if request and request.page_token else None, size + 1)
    items: list[Item] = []
    room = MESSAGE_BYTES
    while len(items) < min(size, len(records)) and room > 0:
        items.append(convert(records[len(items)]))
        room -= items[-1].ByteSize()
    if len(items) == len(records):
        return items, ""
    return items, base64.urlsafe_b64encode(json.dumps({cursor: records[len(items) - 1][cursor]}).encode()).decode()


def _position(token: str, cursor: str) -> Any:
    try:
        position = json.loads(base64.urlsafe_b64decode(token))[cursor]
        return str(position) if cursor == "name" else min(max(int(position), 0), 2**31 - 1)
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError):
        raise Invalid("BAD_PAGE_TOKEN", "the page token is not one that this list gave") from None
