import sys

from irisstudio.cli import main

sys.exit(main())
