"""Alembic migrations: the only code that creates tables."""
