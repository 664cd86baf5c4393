"""An image's subjects, found unaided or from a person's box and strokes."""

from sia_extractor.regions.grabcut import Stroke, refine
from sia_extractor.regions.proposal import Candidate, Proposal, propose

__all__ = ["Candidate", "Proposal", "Stroke", "propose", "refine"]
