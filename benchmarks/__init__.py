"""Each module here measures one area: its `run()` yields rows. They drive the app with the tests' helpers."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))
