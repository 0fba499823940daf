"""Writes each picture of a folder as the page would compress it for a link, to measure what that costs.

usage: compress.py PICTURES OUT [doubletake's model flags]
"""

import base64
import json
import os
import subprocess
import sys
from pathlib import Path


def main() -> None:
    pictures, out = Path(sys.argv[1]), Path(sys.argv[2])
    out.mkdir(parents=True, exist_ok=True)
    saved = out.with_suffix(".run.json")
    for picture in sorted(pictures.iterdir()):
        if (out / picture.name).exists():
            continue
        command = [os.environ.get("DOUBLETAKE_CLI", "doubletake"), "caption", str(picture), "--save", str(saved)]
        subprocess.run([*command, "--method=greedy", "--max-tokens=1", *sys.argv[3:]], check=True, capture_output=True)
        run = json.loads(saved.read_text())["run"]
        (out / picture.name).write_bytes(base64.b64decode(run["picture"]["own"]["jpeg"]))
    saved.unlink(missing_ok=True)


if __name__ == "__main__":
    main()
