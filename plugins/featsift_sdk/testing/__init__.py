"""The conformance suite for selectors. In any test runner, one line runs it all:

def test_conformance(): check_selector(Spread())
"""

from featsift_sdk.testing.suite import RULES, check_selector

__all__ = ["RULES", "check_selector"]
