from featsift_gini.selector import Gini

from featsift_sdk.testing import check_selector


def test_gini_conforms():
    check_selector(Gini())
