"""`python -m benchmarks [AREA ...]` prints a Markdown table for each area, each from a fresh process."""

import os
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path

AREAS = sorted(path.stem for path in Path(__file__).parent.glob("[a-z]*.py"))


def report(area: str) -> None:
    print(
        f"\n### {area}\n\n| Measure | ENSy | Peer | Peer / ENSy | Target | Note |\n|---|---|---|---|---|---|"
    )
    for row in import_module(f"benchmarks.{area}").run():
        peer, ratio = "", ""
        if row.peer is not None:
            peer, ratio = f"{row.peer:.4g} {row.unit} ({row.peer_name})", f"{row.peer / row.ours:.2f}"
        print(
            f"| {row.what} | {row.ours:.4g} {row.unit} | {peer} | {ratio} | {row.target} | {row.note} |",
            flush=True,
        )


if __name__ == "__main__":
    chosen = sys.argv[1:] or AREAS
    if unknown := set(chosen) - set(AREAS):
        sys.exit(f"No benchmark {', '.join(unknown)}. Choose from {', '.join(AREAS)}.")
    if len(chosen) > 1:
        sys.exit(
            max(subprocess.run([sys.executable, "-m", "benchmarks", area]).returncode for area in chosen)
        )
    with tempfile.TemporaryDirectory() as empty_cache:
        os.environ.update(ENSY_CACHE_DIR=empty_cache, ENSY_STORE_DIR=empty_cache)
        report(chosen[0])
