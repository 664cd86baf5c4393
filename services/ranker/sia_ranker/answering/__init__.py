"""From an image's distances to its answer: the vote, the verdict and the confidence."""
