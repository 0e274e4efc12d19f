"""The pinned versions must install from wheels alone, on every Python and machine that ENSy supports."""

import itertools
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PYTHONS = ("3.14", "3.15")
MACHINES = (
    "x86_64-manylinux_2_28",
    "aarch64-manylinux_2_28",
    "aarch64-apple-darwin",
    "x86_64-pc-windows-msvc",
)


def failure(target: tuple[str, str]) -> str:
    python, machine = target
    command = [sys.executable, "-m", "uv", "pip", "compile", "--quiet", "--system-certs", "pyproject.toml"]
    command += ["--constraints=constraints.txt", "--only-binary=:all:"]
    command += [f"--python-version={python}", f"--python-platform={machine}"]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "14.0"}
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    return f"Python {python} on {machine}:\n{done.stderr}" if done.returncode else ""


if __name__ == "__main__":
    targets = list(itertools.product(PYTHONS, MACHINES))
    with ThreadPoolExecutor(4) as pool:
        if failures := "".join(pool.map(failure, targets)):
            sys.exit(failures)
    print(f"The constraints resolve to wheels on all {len(targets)} targets.")
