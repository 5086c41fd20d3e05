"""Where featsift keeps its files."""

import os
from pathlib import Path

TOKEN_FILE = "token"


def home() -> Path:
    """The folder of the database, the datasets and the token; it may not exist yet."""
    if chosen := os.environ.get("FEATSIFT_HOME"):
        return Path(chosen).expanduser().absolute()
    from platformdirs import user_data_path

    return user_data_path("featsift", appauthor=False)
