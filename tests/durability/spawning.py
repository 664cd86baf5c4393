"""The `sia` command with the default that billiard has on macOS: no process is forked."""

import billiard

from sia.cli import main

if __name__ == "__main__":
    billiard.set_start_method("spawn", force=True)
    main()
