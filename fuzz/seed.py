#!/usr/bin/env python3
"""Fill fuzz/corpus from testdata/runtime. Then, for each target:

    cargo fuzz run -s none TARGET -- -max_len=4096 -timeout=5 -max_total_time=180
"""

import gzip
import html
import json
import re
from collections.abc import Callable
from pathlib import Path

FUZZ = Path(__file__).resolve().parent
SEED_BYTES = 2000


def each_line(template: str) -> Callable[[str], str]:
    return lambda text: "".join(
        template.format(n=n, line=line, quoted=json.dumps(line + "\n"))
        for n, line in enumerate(text.splitlines())
    )


WRAPPINGS: list[Callable[[str], str]] = [
    each_line("2025-03-04T10:11:12.{n}Z stderr F {line}\n"),
    each_line("\x1b[36mweb-1 |\x1b[0m {line} pid=7\n"),
    each_line('{{"log":{quoted},"n":{n}}}\n'),
    each_line("level=info msg={quoted}\n"),
    each_line('{n},web,"{line}"\n'),
    lambda text: " ".join(text.split()),
    lambda text: json.dumps({"message": json.dumps({"stack": text})}),
    lambda text: text.replace("\t", "#011").replace("\n", "#012"),
    lambda text: "<pre>" + html.escape(text).replace("\n", "<br>"),
    lambda text: "\n".join(
        line[at : at + 40] for line in text.splitlines() for at in range(0, len(line) + 1, 40)
    ),
]


def save(target: str, name: str, data: bytes) -> None:
    folder = FUZZ / "corpus" / target
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(data)


for path in sorted((FUZZ.parent / "testdata/runtime").glob("go1*")):
    if path.suffix == ".gz":
        save("profile_proto", path.stem, gzip.decompress(path.read_bytes()))
        continue
    targets = {"debug1": "profile_text", "race": "race", "delve": "delve"}
    target = next((t for word, t in targets.items() if word in path.name), "traceback")
    data = path.read_bytes()
    save(target, path.name, data[:SEED_BYTES])
    save(target, f"end-{path.name}", data[-SEED_BYTES:])
    for number, wrap in enumerate(WRAPPINGS):
        text = data[: SEED_BYTES // 2].decode(errors="replace")
        save("unwrap", f"{number}-{path.name}", wrap(text).encode())
    start = data[: SEED_BYTES // 2]
    save("analysis", path.name, data[:SEED_BYTES] + b"\n\n" + start)
    save("newest_first", path.name, b"\n".join(reversed(start.split(b"\n"))))

for path in sorted((FUZZ.parent / "testdata/tools").glob("*.txt")):
    tools = {"go-deadlock": "go_deadlock", "panicparse": "panicparse", "pprof": "pprof_traces"}
    target = next(t for word, t in tools.items() if path.name.startswith(word))
    save(target, path.name, path.read_bytes()[:SEED_BYTES])
    save("analysis", path.name, path.read_bytes()[:SEED_BYTES])

traceback = (FUZZ.parent / "testdata/runtime/go1.24-debug2.txt").read_bytes()[:SEED_BYTES]
save("leak_check", "stacks", re.sub(rb"goroutine (\d+) \[.*", rb"\1 instances of:", traceback))
