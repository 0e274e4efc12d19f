"""Every figure in the manual. They drive the app with the tests' own helpers."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))
