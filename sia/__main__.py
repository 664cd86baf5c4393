"""`python -m sia`."""

from sia.cli import main

main()
