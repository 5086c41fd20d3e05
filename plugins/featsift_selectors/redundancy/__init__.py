"""Whether a column adds anything to those already kept, by the eigenvalues of their correlation matrix."""

from featsift_selectors.redundancy.sifting import Redundancy, Sifted

__all__ = ["Redundancy", "Sifted"]
