"""The featsift client."""
