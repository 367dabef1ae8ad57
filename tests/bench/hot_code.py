#!/usr/bin/env python3
"""Rewrites hot-code.ld, the list of the functions that the hooks run.

The kernel maps a binary 64 KB at a time as it is touched, so a hook starts sooner when they lie side by side.
A stale list only costs time. Run the benchmark first, which leaves its repositories and payloads behind:

    CARGO_PROFILE_RELEASE_STRIP=false cargo bench && tests/bench/hot_code.py target
"""

import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

HOSTS = ["codex", "gemini", "copilot", "cursor", "opencode"]
HEADER = "/* The functions that the hooks run, the commonest first. Made by tests/bench/hot_code.py. */"


def functions_run(binary: Path, home: Path, arguments: list[str], stdin: str = "") -> set[str]:
    with tempfile.NamedTemporaryFile("r") as profile:
        tool = ["valgrind", "--tool=callgrind", "--demangle=no", f"--callgrind-out-file={profile.name}"]
        environment = {"HOME": str(home), "PATH": "/usr/bin:/bin"}
        command = [*tool, str(binary), *arguments]
        subprocess.run(command, input=stdin, text=True, cwd=home / "project", env=environment, capture_output=True, check=True)
        return {as_pattern(name) for name in re.findall(r"^c?fn=\(\d+\) (_(?:ZN|R)[^'\s]+)", profile.read(), re.M)}


def as_pattern(symbol: str) -> str:
    """Without the hashes, which change with every build."""
    return re.sub(r"17h[0-9a-f]{16}E.*|Cs[0-9A-Za-z]{8,11}_|\.llvm\.\d+|\.\d+$", "*", symbol)


def sizes_by_pattern(binary: Path) -> defaultdict[str, list[int]]:
    sizes = defaultdict[str, list[int]](list)
    symbols = subprocess.run(["nm", "--print-size", binary], capture_output=True, text=True, check=True).stdout
    for size, name in re.findall(r"^\w+ (\w+) [tT] (\S+)$", symbols, re.M):
        sizes[as_pattern(name)].append(int(size, 16))
    return sizes


def main(target: Path) -> None:
    binary, small, peers = target / "release/firegate", target / "tmp/bench/small", target / "tmp/bench/peers"
    uses = Counter[str]()
    for payload in (file for file in small.glob("stdin-*") if file.stat().st_size < 4096 and "prepush" not in file.name):
        host = next((name for name in HOSTS if payload.name == f"stdin-{name}"), "claude")
        uses.update(functions_run(binary, small, ["hook", host], payload.read_text()))
    uses.update(functions_run(binary, peers, ["hook", "pre-commit"]) | functions_run(binary, small, ["diff-verify"]))
    sizes = sizes_by_pattern(binary)
    # A generic function's pattern takes in its cold instances too, so those go behind the dense part.
    order = sorted(uses, key=lambda name: (sum(sizes[name]) > 2048 and len(sizes[name]) > 1, -uses[name], name))
    lines = [f"*(.text*.{name})" for name in order]
    script = [HEADER, "SECTIONS { .text.hot : {", *lines, "} } INSERT BEFORE .text;", ""]
    (Path(__file__).parents[2] / "hot-code.ld").write_text("\n".join(script))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
