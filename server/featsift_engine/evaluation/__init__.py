"""Honest scores for selections: everything that looks at the target happens inside the fold."""
