#!/usr/bin/env python3
"""Run Footfall from a checkout. Needs only Python and pip: the rest is set up in .venv-* on first use.

    python tools/run.py demo         also creature, inspect and bake: the `footfall` command
    python tools/run.py test         the test suite; further arguments go to pytest
    python tools/run.py lint         ruff on all code, mypy on the source
    python tools/run.py zip          build dist/footfall-VERSION.zip and check it with Blender's validator
    python tools/run.py SCRIPT.py    a script that imports bpy or footfall
    python tools/run.py setup        only the set-up

Put `--blender 4.2`, `--blender 4.5` (the default) or `--blender newest` before the command to choose the release.
"""

from __future__ import annotations

import hashlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PROGRAMS = "Scripts" if os.name == "nt" else "bin"
# Blender's module is built for one Python version per release.
RELEASES = {"4.2": ("3.11", "bpy==4.2.*"), "4.5": ("3.11", "bpy==4.5.*"), "newest": ("3.13", "bpy>=5.1")}


def call(*command: object, cwd: Path | None = None) -> None:
    """Run a step of the set-up or of a check, and stop if it fails. Standard output stays free for results."""
    status = subprocess.call([str(word) for word in command], cwd=cwd, stdout=sys.stderr)
    if status:
        sys.exit(f"Failed with status {status}: {' '.join(map(str, command))}")


def find_uv() -> str:
    """A private uv, so that nothing is added to the user's Python."""
    folder = ROOT / ".venv-uv"
    places = os.pathsep.join(str(folder / name) for name in ("bin", "Scripts"))
    if not shutil.which("uv", path=places):
        quietly = ("--quiet", "--disable-pip-version-check")
        call(sys.executable, "-m", "pip", "install", *quietly, "--upgrade", "--target", folder, "uv>=0.7")
    return shutil.which("uv", path=places) or sys.exit(f"pip put no uv program in {folder}.")


def find_python(version: str) -> str:
    """This Python or one of pyenv's if it fits. Otherwise uv looks for that version, or downloads it."""
    if sys.version.startswith(f"{version}."):
        return sys.executable
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    found = [path for path in pyenv.glob(f"versions/{version}.*/bin/python") if not path.parts[-3].endswith("t")]
    return str(max(found)) if found else version


def environment(name: str, version: str, *requirements: object) -> Path:
    """The programs folder of an environment, made again whenever pyproject.toml changes or the checkout moves."""
    folder = ROOT / f".venv-{name}"
    stamp = folder / "made-from"
    source = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    if not stamp.exists() or stamp.read_text() != source:
        print(f"Setting up {folder.name}. The first time takes a minute or two.", file=sys.stderr, flush=True)
        uv = find_uv()
        shutil.rmtree(folder, ignore_errors=True)
        call(uv, "venv", "--quiet", "--no-project", "--python", find_python(version), folder)
        call(uv, "pip", "install", "--quiet", "--python", folder, *requirements, cwd=ROOT)
        stamp.write_text(source)
    return folder / PROGRAMS


def install_node_packages() -> None:
    """three.js and the glTF validator check exported files."""
    folder, npm = ROOT / "tests" / "node", shutil.which("npm")
    if npm is None:
        print("Node.js is not installed, so the tests that need it will be skipped.", file=sys.stderr)
    elif not (folder / "node_modules").exists():
        call(npm, "install", "--no-package-lock", "--no-audit", "--no-fund", "--loglevel=error", cwd=folder)


def lint() -> None:
    programs = environment("lint", "3.11", "--group", "lint", "numpy<2")
    call(programs / "ruff", "check", cwd=ROOT)
    call(programs / "ruff", "format", "--check", cwd=ROOT)
    with tempfile.TemporaryDirectory() as folder:
        # mypy takes the package's name from its folder's.
        (Path(folder) / "footfall").symlink_to(ROOT, target_is_directory=True)
        settings = ("--config-file", ROOT / "pyproject.toml", "--cache-dir", ROOT / ".mypy_cache")
        call(programs / "mypy", *settings, "footfall", cwd=Path(folder))


def main(words: list[str]) -> int:
    release = "4.5"
    if words[:1] == ["--blender"]:
        release, words = "".join(words[1:2]), words[2:]
    if not words or release not in RELEASES:
        print(__doc__, file=sys.stderr)
        return 2
    command, rest = words[0], words[1:]
    if command == "lint":
        lint()
        return 0
    version, blender = RELEASES[release]
    python = environment(release, version, "--editable", ROOT, "--group", "test", blender) / "python"
    if command in ("test", "setup"):
        install_node_packages()
        return subprocess.call([python, "-m", "pytest", *rest], cwd=ROOT) if command == "test" else 0
    if command == "zip":
        words = [str(ROOT / "tools" / "build_zip.py"), *rest]
    elif not command.endswith(".py"):
        words = ["-P", "-m", "footfall", *words]
    if os.name != "nt":
        os.execv(python, [python, *words])  # so that signals reach the command itself
    signal.signal(signal.SIGINT, lambda *_: None)  # the command gets Ctrl-C too, and needs time to clear up
    return subprocess.call([python, *words])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
