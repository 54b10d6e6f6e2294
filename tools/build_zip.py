"""Build the extension's zip with Blender's own tool, check it with Blender's validator, and print its path."""

import argparse
import importlib.util
import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def extension_tool() -> Path:
    """Found without importing bpy, which takes seconds."""
    package = Path(importlib.util.find_spec("bpy").origin).parent
    return next(package.glob("*/scripts/addons_core/bl_pkg/cli/blender_ext.py"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "dist", help="folder for the zip (default: dist)")
    folder = parser.parse_args().output
    folder.mkdir(parents=True, exist_ok=True)
    manifest = tomllib.loads((ROOT / "blender_manifest.toml").read_text(encoding="utf-8"))
    archive = folder / f"{manifest['id']}-{manifest['version']}.zip"
    for words in (["build", "--source-dir", ROOT, "--output-filepath", archive], ["validate", archive]):
        if subprocess.call([sys.executable, extension_tool(), *words], stdout=sys.stderr):
            sys.exit(f"Blender's `extension {words[0]}` failed.")
    print(archive)


if __name__ == "__main__":
    main()
