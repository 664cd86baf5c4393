"""The parts of `decode`: a reader for each family of formats, colour, and metadata."""
