"""The peers, made callable from a suite."""
