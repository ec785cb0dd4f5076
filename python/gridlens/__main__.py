"""The `gridlens` command, which hands over to the program."""

import os
import sys

from ._program import program


def main() -> None:
    os.execv(program(), ["gridlens", *sys.argv[1:]])


if __name__ == "__main__":
    main()
