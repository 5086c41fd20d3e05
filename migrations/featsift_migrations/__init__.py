"""The Alembic migrations: the only thing that creates or alters tables."""

# Oldest first. Listed here so that a server can tell that a database is current without importing Alembic.
REVISIONS = ("0001",)
VERSION_TABLE = "featsift_version"
