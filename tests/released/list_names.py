"""Prints documented.json from the manual of a release: `python list_names.py CHECKOUT/docs`."""

import json
import re
import sys
from pathlib import Path


def rows(page):
    """Each table row that starts with code: the page's last heading, the table's header, and the row's cells."""
    heading = header = ""
    for line in page.read_text(encoding="utf-8").splitlines():
        cells = [cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]]
        if line.startswith(("## ", "### Spring", "### Oscillator")):
            heading = line.split()[1].lower()
        elif cells and cells[0].startswith("`") and not cells[0].startswith("`bpy."):
            yield heading, header, cells
        elif cells and not cells[0].startswith("-"):
            header = cells[0]


def quoted(text):
    return re.findall("`(.+?)`", text)


def names(docs):
    found = {"functions": {}, "operators": {}, "flags": {}, "settings": {}}
    for _, header, cells in rows(docs / "scripting.md"):
        (first,) = quoted(cells[0])
        if header == "Function":
            name, bracket, arguments = first.partition("(")
            found["functions"][name] = bracket + arguments
        elif header == "Command":
            found["flags"][first.split()[1]] = " ".join(re.findall(r"(?<![\w-])--?[a-z-]+", first))
        elif header.startswith("Flag of"):
            for command in quoted(header) or found["flags"]:
                found["flags"][command] = " ".join(sorted({*found["flags"][command].split(), first.split()[0]}))
        else:
            found["operators"][first] = " ".join(quoted(cells[2]))
    for group, _, cells in rows(docs / "settings.md"):
        found["settings"].setdefault(group, {})[cells[0].strip("`")] = " ".join(re.findall("`([^`]+)`:", cells[-1]))
    return found


if __name__ == "__main__":
    print(json.dumps(names(Path(sys.argv[1])), indent=1))
