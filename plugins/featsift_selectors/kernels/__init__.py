"""The loops that make the selectors fast."""
