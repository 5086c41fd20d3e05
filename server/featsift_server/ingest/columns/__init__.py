"""What each column is, decided from all its cells, and what the user should hear about it."""
