"""The Client's methods, a module for each service of the API."""
