"""The `gramarye` command of a wheel.

It becomes the program itself, so signals and mpirun work as usual. It stands outside the package so
as not to wait for pandas to be imported.
"""

import os
import sys
from pathlib import Path


def main() -> None:
    program = Path(__file__).parent / "gramarye" / "bin" / "gramarye"
    os.execv(program, [str(program), *sys.argv[1:]])
