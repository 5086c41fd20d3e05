"""A stored run as a message: whole, or in short for lists."""

import json
from functools import partial

from featsift_api.v1.result_pb2 import Feature
from featsift_api.v1.run_pb2 import Run
from featsift_server.records import Record
from featsift_server.rpc.messages import MESSAGE_BYTES, to_message
from featsift_server.rpc.paging import Request, page
from featsift_server.storage import runs
from featsift_server.storage.database import Database

MOST_SELECTED = 1000
LONG_SETTINGS = ("params", "keep", "exclude")


def whole(database: Database, run: Record) -> Run:
    described, token = features(database, run, None)
    result = run["result"] and _fitting(run["result"])
    return to_message(Run, run | {"result": result, "features": described, "next_features_token": token})


def short(run: Record) -> Run:
    settings = run["settings"] | dict.fromkeys(LONG_SETTINGS) | {"targets": run["settings"]["targets"][:10]}
    progress = run["progress"] | {"best": run["progress"].get("best", [])[:10]}
    error = run["error"] and run["error"] | {"traceback": ""}
    return to_message(Run, run | {"settings": settings, "progress": progress, "error": error, "result": run["summary"]})


def features(database: Database, run: Record, request: Request | None) -> tuple[list[Feature], str]:
    fetch = partial(runs.features_of, database, run)
    return page(request, fetch, "position", partial(to_message, Feature), 5000 if request else 1000)


def _fitting(result: Record) -> Record:
    details, room = result.get("details", {}), MESSAGE_BYTES // 4
    too_big = [key for key, value in details.items() if len(json.dumps(value)) > room // len(details)]
    if too_big and len(json.dumps(details)) > room:
        note = f"These details are too large to send, and are only in the database: {', '.join(too_big[:10])}."
        details = {key: value for key, value in details.items() if key not in too_big}
        result = result | {"details": details, "notes": [*result["notes"], note]}
    return result | {"selected": result["selected"][:MOST_SELECTED], "selected_count": len(result["selected"])}
