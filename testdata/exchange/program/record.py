"""Record every run at once. Usage: record.py BIN_DIR OUT_DIR [--trial]."""

import gzip
import subprocess
import sys
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

STUCK = "stops limits transfers surveillance instruments restart settlement venue invoices".split()
LEAK = "quotes custodian widgets audit confirmations".split()
HEALTHY = "steady quiet busy growing".split()


def record(case: str, binaries: Path, out: Path, trial: bool) -> None:
    """Run one exchange with its peers and save its dumps."""
    onset, fresh, marks = (8, (10, 12), (22, 26, 36)) if trial else (125, (35, 45), (300, 600, 900))
    peers = subprocess.Popen(
        [binaries / "peers", "-run", case], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1
    )
    children = [peers]
    try:
        gateway, custodian, warehouse = peers.stdout.readline().split()
        service = subprocess.Popen(
            [binaries / "exchanged", "-gateway", gateway, "-custodian", custodian, "-warehouse", warehouse,
             "-journal", binaries / f"{case}.jsonl"],
            stdout=subprocess.PIPE, text=True,
        )
        children.append(service)
        addresses = service.stdout.readline()
        start = time.monotonic()
        peers.stdin.write(addresses)

        def wait(second: float) -> None:
            time.sleep(max(0, start + second - time.monotonic()))

        def dump(name: str, debug: int = 2) -> None:
            url = f"http://{addresses.split()[1]}/debug/pprof/goroutine?debug={debug}"
            with urllib.request.urlopen(url, timeout=30) as response:
                (out / name).write_bytes(gzip.compress(response.read(), mtime=0))

        wait(onset)
        peers.stdin.write("begin\n")
        if case == "restart":
            wait(onset + 0.7)
            service.terminate()
        if case not in LEAK:
            for name, delay in zip(("35s", "45s"), fresh):
                wait(onset + 0.7 + delay)
                dump(f"fresh/{case}.{name}.txt.gz")
        for name, mark in zip(("05m", "10m", "15m"), marks):
            wait(mark)
            dump(f"dumps/{case}.{name}.txt.gz")
        dump(f"dumps/{case}.15m.debug1.txt.gz", 1)
    finally:
        for child in reversed(children):
            child.kill()
            child.wait()


def main() -> None:
    binaries, out = Path(sys.argv[1]), Path(sys.argv[2])
    for folder in ("dumps", "fresh"):
        (out / folder).mkdir(parents=True, exist_ok=True)
    cases = STUCK + LEAK + HEALTHY
    with ThreadPoolExecutor(len(cases)) as pool:
        jobs = []
        for case in cases:
            jobs.append(pool.submit(record, case, binaries, out, "--trial" in sys.argv))
            time.sleep(0.2)
        for job in jobs:
            job.result()


if __name__ == "__main__":
    main()
