import sys

from pyhyperopt.cli import main

if __name__ == "__main__":
    sys.exit(main())
