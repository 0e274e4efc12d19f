"""Install the last commit as a wheel (or with `git`, from its git URL) and use it from another folder.

The new environment borrows this one's dependencies, so nothing large is installed twice.
"""

import json
import os
import site
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "tests"))

from support.browser import chromium, on_stage, open_page, running_app, settle  # noqa: E402


def run(*command: object) -> str:
    return subprocess.check_output([*map(str, command)], text=True).strip()


def install(scratch: Path, from_git: bool) -> Path:
    pip, source = (sys.executable, "-m", "pip", "--quiet"), f"git+{ROOT.as_uri()}"
    if not from_git:  # from a clone, so that no untracked file can make up for a missing one
        run("git", "clone", "--quiet", ROOT, scratch / "clone")
        run(*pip, "wheel", "--no-deps", "--wheel-dir", scratch, scratch / "clone")
        (source,) = map(str, scratch.glob("*.whl"))
    venv.create(scratch / "env", symlinks=True)
    python = scratch / "env/bin/python"
    run(*pip, "--python", python, "install", "--no-deps", source)
    packages = Path(run(python, "-c", "import site; print(site.getsitepackages()[0])"))
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    assert Path(run(python, "-c", "import ensy_core; print(ensy_core.__file__)")).is_relative_to(packages)
    return python.with_name("ensy")


def use(ensy: Path) -> None:
    fresh = json.loads(run(ensy, "project", "gpt2", "pca", "--words", "300", "--json"))
    assert len(fresh["nodes"]) == 300
    with running_app([ensy], cwd=Path.cwd()) as app, chromium() as browser:
        page = open_page(browser, app.url, reduced_motion="reduce")
        page.wait_for_selector(".stage")
        settle(page)
        assert on_stage(page, "stage.renderer.info.render.points") == 438
        assert "Garamond" in page.locator(".stApp").evaluate("app => getComputedStyle(app).fontFamily")
        assert page.faults == []


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ.pop("PYTHONPATH", None)
        os.environ["ENSY_CACHE_DIR"] = f"{folder}/cache"
        use(install(Path(folder).resolve(), from_git=sys.argv[1:] == ["git"]))
    print("The installed copy ran a projection and the app.")
