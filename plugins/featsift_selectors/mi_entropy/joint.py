"""`relevance=joint`: the next column is the one that says most together with those kept."""

import numpy as np

from featsift_sdk import Bools, Context, Ints, best_first
from featsift_selectors.mi_entropy.likeness import Triangle
from featsift_selectors.mi_entropy.pair_sums import PairSums
from featsift_selectors.mi_entropy.params import Params
from featsift_selectors.mi_entropy.relevance import bar, measure
from featsift_selectors.redundancy import Redundancy, Sifted

SPENT = 1e-3  # of the target's entropy: with less left to explain, joint information can order nothing


def sift_jointly(
    redundancy: Redundancy, candidates: Ints, relevant: Bools, room: int, params: Params, context: Context
) -> Sifted:
    """`candidates` come best first. One that is not `relevant` alone may earn its place by what it adds."""
    problem = redundancy.problem
    sample = problem.sample(context.rng, params.joint_rows)
    sums, rows = PairSums.of(sample, Triangle.of(sample, params)), sample.row_count
    # The first pick needs no sample.
    steps = [redundancy.sift(problem.forced, candidates[relevant[candidates]], min(room, int(not len(problem.forced))))]
    while True:
        so_far = Sifted.joined(steps)
        kept, left = np.append(problem.forced, so_far.passed), room - len(so_far.passed)
        candidates = candidates[~np.isin(candidates, np.append(kept, so_far.rejected))]
        if not (left and len(kept) and len(candidates)):
            return so_far
        done = 1 - 0.7 ** np.array([len(steps) - 1, len(steps)])
        # The kept columns joined with one of themselves are just the kept columns: the mark to beat.
        joined = sums.joined(kept, np.append(kept[0], candidates))
        joint = measure(joined, rows, params, context.part(f"step {len(steps)}", *done))
        if joint.target_entropy - joint.information[0] <= SPENT * joint.target_entropy:
            return Sifted.joined([so_far, redundancy.sift(kept, candidates[relevant[candidates]], left)])
        gains, lucky = joint.information[1:] - joint.information[0], joint.chance[1:] - joint.chance[0]
        eligible = relevant[candidates]
        if params.significance < 1:
            eligible |= gains > bar(lucky, rows, params.significance / problem.column_count)
        # As a share of what chance leaves to explain, which shrinks with every column.
        unexplained = np.maximum(joint.target_entropy - params.corrected * joint.chance, SPENT)
        order = best_first((joint.scores(params) / unexplained)[1:])
        steps.append(redundancy.sift(kept, candidates[order[eligible[order]]], 1))
        if not len(steps[-1].passed):
            return Sifted.joined(steps)
