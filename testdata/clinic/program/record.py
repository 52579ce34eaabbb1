"""Run every scenario at once and save its dumps. Usage: record.py BUILD OUT [--trial]."""

import gzip
import json
import subprocess
import sys
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

STUCK = ["series", "cover", "compliance", "merge", "orders", "checkin", "reports", "feed", "settings"]
LEAK = ["prescribing", "address", "notes", "timeline", "discharge"]
HEALTHY = ["steady", "quiet", "busy", "growing"]


def record(case: str, delay: float, build: Path, out: Path, trial: bool) -> None:
    """Record one run, starting after delay seconds."""
    time.sleep(delay)
    data = build / case
    data.mkdir()
    programs = build / "bin"
    peers = subprocess.Popen([programs / "peers", case], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                             stderr=subprocess.DEVNULL, text=True, bufsize=1)
    assert peers.stdin and peers.stdout
    remote = json.loads(peers.stdout.readline())
    service = subprocess.Popen([programs / "clinicd", "-data", data, "-gateway", remote["gateway"],
                                "-collector", remote["collector"], "-converter", programs / "peers"],
                               stdout=subprocess.PIPE, text=True)
    start = time.monotonic()
    try:
        assert service.stdout
        line = service.stdout.readline()
        peers.stdin.write(line)
        url = f"http://{json.loads(line)['admin']}/debug/pprof/goroutine?debug="
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

        def wait(second: float) -> None:
            time.sleep(max(0, start + second - time.monotonic()))

        def dump(second: float, folder: str, name: str, debug: int = 2) -> None:
            wait(second)
            if peers.poll() is not None:
                raise RuntimeError(f"{case}: the peers exited")
            (out / folder).mkdir(parents=True, exist_ok=True)
            with opener.open(f"{url}{debug}", timeout=30) as response:
                (out / folder / f"{case}.{name}.txt.gz").write_bytes(gzip.compress(response.read(), mtime=0))

        onset, fresh, series = (4, (8, 10), (16, 22, 28)) if trial else (125, (35, 45), (300, 600, 900))
        wait(onset)
        peers.stdin.write("begin\n")
        if case not in LEAK:
            for second, name in zip(fresh, ("35s", "45s")):
                dump(onset + second, "fresh", name)
        for second, name in zip(series, ("05m", "10m", "15m")):
            dump(second, "dumps", name)
        dump(series[-1], "dumps", "15m.debug1", 1)
    finally:
        for process in (peers, service):
            process.kill()
            process.wait()


def main() -> None:
    build, out = Path(sys.argv[1]), Path(sys.argv[2])
    cases = STUCK + LEAK + HEALTHY
    with ThreadPoolExecutor(len(cases)) as pool:
        runs = [pool.submit(record, case, i * 0.2, build, out, "--trial" in sys.argv) for i, case in enumerate(cases)]
        for run in runs:
            run.result()


if __name__ == "__main__":
    main()
