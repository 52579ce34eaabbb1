#!/usr/bin/env python3
"""Refresh the counts in each FOLDER/labels.json from its dumps, and check that each fault is there."""

import gzip
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Case = dict[str, Any]
Goroutine = set[str]


def function(line: str) -> str:
    if line.startswith("created by "):
        return line.split()[2]
    return line.rpartition("(")[0]


def goroutines(dump: Path) -> list[Goroutine]:
    """Return each goroutine of a debug=2 dump as its functions and its creator."""
    blocks = gzip.decompress(dump.read_bytes()).decode().strip().split("\n\n")
    return [
        {function(line) for line in block.splitlines()[1:] if not line.startswith("\t")}
        for block in blocks
    ]


def recount(case: Case, dumps: list[list[Goroutine]]) -> None:
    culprits = set(case["culprits"])
    counts = [sum(1 for functions in dump if functions & culprits) for dump in dumps]
    case.update(goroutines=[len(dump) for dump in dumps], faulty=counts[-1], faulty_per_file=counts)


def absent(case: Case, dumps: list[list[Goroutine]]) -> Iterator[str]:
    labelled = {*case["culprits"], case["root"], *case.get("also_root", [])} - {None}
    seen = {function for dump in dumps for functions in dump for function in functions}
    for missing in sorted(labelled - seen):
        yield f"{case['case']}: no goroutine in {missing}"


def main(folder: Path) -> int:
    labels = folder / "labels.json"
    cases: list[Case] = json.loads(labels.read_text())
    problems: list[str] = []
    for case in cases:
        dumps = [goroutines(folder / name) for name in case["files"]]
        recount(case, dumps)
        problems.extend(absent(case, dumps))
    labels.write_text("[\n" + ",\n".join(f" {json.dumps(case)}" for case in cases) + "\n]\n")
    for problem in problems:
        print(problem, file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit("usage: recount.py FOLDER...")
    sys.exit(max(main(Path(folder)) for folder in sys.argv[1:]))
