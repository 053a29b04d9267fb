#!/usr/bin/env python3
"""Rewrites src/check/support/caniemail.tsv from the npm package `caniemail`.

usage: scripts/refresh_caniemail.py [VERSION]

Needs `npm`. The package is unpacked, and none of its code is run.
"""

import json
import re
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).resolve().parent.parent / "src" / "check" / "support"

# The name that a finding gives a client, and its family and platform in the data.
CLIENTS = {
    "Gmail": ("gmail", "desktop-webmail"),
    "Outlook for Windows": ("outlook", "windows"),
    "Outlook.com": ("outlook", "outlook-com"),
    "Apple Mail": ("apple-mail", "macos"),
    "Yahoo": ("yahoo", "desktop-webmail"),
    "Thunderbird": ("thunderbird", "macos"),
}


def download(version: str) -> dict[str, str]:
    """The text of the package's data, manifest and licence."""
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["npm", "pack", "--silent", "--ignore-scripts", f"caniemail@{version}"], cwd=folder, check=True)
        with tarfile.open(next(Path(folder).glob("*.tgz"))) as package:
            return {name: read(package, name) for name in ("data/caniemail.json", "package.json", "LICENSE")}


def read(package: tarfile.TarFile, name: str) -> str:
    file = package.extractfile(f"package/{name}")
    if file is None:
        sys.exit(f"the package's {name} is not a file")
    return file.read().decode()


def newest(results: dict[str, str]) -> str:
    """The verdict on a client's newest version, without its footnotes."""
    if not results:
        return "u"
    return results[max(results, key=lambda version: [int(number) for number in re.findall(r"\d+", version)])][0]


def table(data: dict[str, Any], version: str) -> str:
    lines = [
        f"# From caniemail.com, by way of the npm package caniemail {version} (MIT: see LICENSE-caniemail).",
        f"# Data of {data['last_update_date'][:10]}. Written by scripts/refresh_caniemail.py.",
        "# y: supported, a: in part, n: not supported, u: unknown.",
        "\t".join(["feature", *CLIENTS]),
    ]
    for feature in sorted(data["data"], key=lambda feature: feature["slug"]):
        verdicts = [newest(feature["stats"].get(family, {}).get(platform, {})) for family, platform in CLIENTS.values()]
        if "n" in verdicts:
            lines.append("\t".join([feature["slug"], *verdicts]))
    return "\n".join(lines) + "\n"


def main() -> None:
    files = download(sys.argv[1] if len(sys.argv) > 1 else "latest")
    text = table(json.loads(files["data/caniemail.json"]), json.loads(files["package.json"])["version"])
    (FOLDER / "caniemail.tsv").write_text(text, encoding="utf-8", newline="\n")
    (FOLDER / "LICENSE-caniemail").write_text(files["LICENSE"], encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
