"""`python tools/viewer fight.replay` is `battlesim view fight.replay`."""

import sys

from battlesim.cli import main

main(["view", *sys.argv[1:]])
