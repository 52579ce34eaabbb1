"""Run every scenario at once and save the goroutine dumps. Called by record.sh."""

import gzip
import json
import os
import signal
import subprocess
import sys
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HEALTHY = ["steady", "quiet", "busy", "growing"]
STUCK = ["reload-admission", "quota-lowered", "token-endpoint", "deploy-hook", "zone-conflict",
         "stack-burst", "audit-collector", "shutdown-billing", "rack-drain"]
LEAKS = ["slow-pricing", "webhook-errors", "resize-capacity", "export-preview", "volume-missing"]
# The hook starts the proxy, played by sleep, if it is not up.
DEPLOY_HOOK = "if [ ! -e proxy.up ]; then : >proxy.up; sleep 1200 & fi"
OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def cpu_seconds(pid: int) -> float:
    """Return the CPU time of a process and its finished children."""
    fields = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def record(case: str, scratch: Path, out: Path, trial: bool) -> float:
    """Record one run and return the share of a core that it used."""
    onset, marks = (18, [10, 30, 56]) if trial else (125, [300, 600, 900])
    state = scratch / case
    state.mkdir()
    (state / "proxy.up").touch()
    children: list[subprocess.Popen[str]] = []

    def spawn(name: str, *args: str) -> tuple[subprocess.Popen[str], list[str]]:
        with (state / f"{name}.log").open("w") as log:
            child = subprocess.Popen([str(scratch / "bin" / name), *args], cwd=state, text=True, stderr=log,
                                     stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)
        children.append(child)
        return child, child.stdout.readline().split()

    try:
        world, (peers, audit) = spawn("world", "-scenario", case, "-onset", f"{onset}s")
        url = f"http://{peers}"
        (state / "config.json").write_text(json.dumps({
            "CloudURL": url, "PolicyURL": f"{url}/policy", "WebhookURL": f"{url}/hooks",
            "BillingURL": f"{url}/billing", "AuditAddr": audit, "StateDir": ".",
            "Regions": ["eu-west", "eu-north", "us-east", "us-west", "ap-south", "ap-east"],
            "Zones": ["a.example", "b.example"], "ImageAliases": {"lts": "debian-12"},
            "DeployHook": ["sh", "-c", DEPLOY_HOOK], "Tunnel": ["sleep", "1200"]}))
        service, (api, debug) = spawn("provisioner")
        print(api, service.pid, file=world.stdin, flush=True)
        start = time.monotonic()
        plan = [(at, f"dumps/{case}.{tag}", 2) for at, tag in zip(marks, ["05m", "10m", "15m"])]
        plan.append((marks[-1], f"dumps/{case}.15m.debug1", 1))
        if case not in LEAKS and not trial:
            plan += [(onset + after, f"fresh/{case}.{after}s", 2) for after in (35, 45)]
        for at, name, level in sorted(plan, key=lambda step: step[0]):
            time.sleep(max(0, start + at - time.monotonic()))
            with OPENER.open(f"http://{debug}/debug/pprof/goroutine?debug={level}", timeout=30) as reply:
                (out / f"{name}.txt.gz").write_bytes(gzip.compress(reply.read(), mtime=0))
        if world.poll() is not None:
            raise RuntimeError(f"{case}: the peers exited early")
        return sum(cpu_seconds(child.pid) for child in children) / marks[-1]
    finally:
        for child in children:
            if child.returncode is None:
                os.killpg(child.pid, signal.SIGKILL)
                child.wait()


def main() -> None:
    scratch, out, trial = Path(sys.argv[1]), Path(sys.argv[2]), "--trial" in sys.argv
    for folder in ("dumps", "fresh"):
        (out / folder).mkdir(parents=True, exist_ok=True)
    cases = HEALTHY + STUCK + LEAKS
    with ThreadPoolExecutor(len(cases)) as pool:
        shares = list(pool.map(lambda case: record(case, scratch, out, trial), cases))
    print(f"{len(cases)} runs used {sum(shares):.1%} of one core")


if __name__ == "__main__":
    main()
