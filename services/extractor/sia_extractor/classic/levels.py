"""The 3-bit quantisation that the Edge Histogram, CEDD and FCTH share."""

import numpy as np

from sia_extractor.classic.kernel import Integers, Reals


def nearest(values: Reals, levels: Reals) -> Integers:
    """For each row of `values`, the nearest of that row's `levels`: the lower one on a tie."""
    midpoints = (levels[:, :-1] + levels[:, 1:]) / 2
    codes: Integers = (values > midpoints.T[:, :, np.newaxis]).sum(axis=0)
    return codes
