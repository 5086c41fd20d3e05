"""Choosing what the parameters leave open: the multiple, the cap and the charge for width."""

from itertools import product

from featsift_sdk import in_parallel
from featsift_selectors.scale_bound.floors import learn_floors
from featsift_selectors.scale_bound.margin import LeftOut
from featsift_selectors.scale_bound.params import Params
from featsift_selectors.scale_bound.shapes import Shapes, summed_terms

MULTIPLES = (0.5, 1.0)
CAPS = (0.1, 0.25, 0.5)
ROWS = 1000


def tuned(shapes: Shapes, params: Params) -> Params:
    """The parameters with the best leave-one-out margin, with nothing left unset."""
    if params.cap is not None:
        params = params.model_copy(update={"discount": False})  # a cap that the user set is a ceiling
    multiples = MULTIPLES if params.multiple is None and params.start == "pooled" else (params.multiple,)
    caps = CAPS if params.cap is None else (params.cap,)
    log_scales = (True, False) if params.log_scale is None else (params.log_scale,)
    options = [params.model_copy(update={"multiple": m, "cap": cap}) for m, cap in product(multiples, caps)]
    if len(options) == len(log_scales) == 1:
        return params
    sample = shapes.thinned(ROWS)
    left_out = LeftOut.of(sample)

    def margins(option: Params) -> list[tuple[float, Params]]:
        floors = learn_floors(sample, option)
        others = summed_terms(sample.values, sample.centres, sample.scales(floors), sample.limits, sample.power)
        others += left_out.only_others()
        own, own_offset = (terms.sum(axis=0) for terms in left_out.own_terms(floors))
        offsets = sample.offsets(floors, True).sum(axis=0)[:, None]
        return [
            (
                float(left_out.margin((others + charged * offsets).min(axis=0) - own - charged * own_offset)),
                option.model_copy(update={"log_scale": charged}),
            )
            for charged in log_scales
        ]

    return max((each for both in in_parallel(margins, options) for each in both), key=lambda each: each[0])[1]
