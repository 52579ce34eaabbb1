"""Write labels.json for a recording and check each label against its dumps.

Usage: label.py OUTPUT_FOLDER
"""

import gzip
import json
import re
import sys
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

PREFIX = "example.com/provisioner/internal/"
CONN_READER = "net/http.(*connReader).backgroundRead"


class Goroutine(NamedTuple):
    state: str
    frames: list[str]
    creator: str
    text: str


def full(name: str) -> str:
    return name if name.startswith(("main.", "net/")) else PREFIX + name


def fault(truth: str, how: str, culprits: str, root: str | None, line: tuple[str, str],
          **extra: Any) -> dict[str, Any]:
    """Describe a fault. line is a source file and text on the line to look at first.

    Text that opens a function stands for the function's first statement.
    """
    path = Path(__file__).parent / "internal" / line[0]
    number = [n for n, text in enumerate(path.read_text().splitlines(), 1) if line[1] in text][-1]
    if line[1].startswith("func "):
        number += 1
    return {"truth": truth, "how": how, "culprits": [full(c) for c in culprits.split()],
            "root": root and full(root), "root_line": f"{path.name}:{number}", **extra}


def healthy(how: str) -> dict[str, Any]:
    return {"truth": "healthy", "how": how, "culprits": [], "root": None, "root_line": None, "long_polls": True}


RUNS = {
    "steady": healthy("Machines, records and certificates are provisioned at a constant rate."),
    "quiet": healthy("The service is almost idle, with its streams and long polls open."),
    "busy": healthy("Bursts queue behind the firewall lock and the snapshot semaphore, and drain before the next."),
    "growing": healthy("The request rate, the guest connections and the watches rise throughout the run."),
    "reload-admission": fault(
        "stuck", "Admission takes the settings' read lock a second time while a reload waits for the write lock, "
        "so every write request blocks.",
        "config.(*Manager).ResolveImage config.(*Manager).Reload config.(*Manager).Current",
        "config.(*Manager).ResolveImage", ("config/config.go", "func (m *Manager) ResolveImage"),
        also_root=[full("config.(*Manager).Reload")], collateral=[CONN_READER]),
    "quota-lowered": fault(
        "stuck", "Address allocation locks the pool and then the ledger while lowering the quota locks them in "
        "the opposite order.",
        "compute.(*AddressPool).Allocate compute.(*AddressPool).Free quota.(*Ledger).SetLimit quota.(*Ledger).Usage",
        "quota.(*Ledger).SetLimit", ("compute/addresses.go", "func (p *AddressPool) Trim"),
        also_root=[full("quota.(*Ledger).Charge")], collateral=[CONN_READER]),
    "token-endpoint": fault(
        "stuck", "A token exchange inside singleflight reads a stalled response body with no deadline, so every "
        "cloud call waits, some of them holding locks and pool slots.",
        "cloud.(*tokenSource).get compute.(*AddressPool).Allocate compute.(*AddressPool).Free "
        "compute.(*Controller).openPorts compute.(*Controller).Snapshot work.(*Pool).Do "
        "compute.(*Controller).rollOut dns.(*zone).upsert",
        "cloud.(*tokenSource).exchange", ("cloud/token.go", "json.NewDecoder"), collateral=[CONN_READER]),
    "deploy-hook": fault(
        "stuck", "The deploy hook leaves a daemon holding its output pipe, so CombinedOutput outlasts its timeout "
        "and the certificate workers wait for the only installer.",
        "command.Run certs.(*Controller).install", "command.Run", ("command/command.go", "CombinedOutput")),
    "zone-conflict": fault(
        "stuck", "A zone update returns on a conflict without unlocking the zone, and all DNS workers end up "
        "waiting for that lock.",
        "dns.(*zone).upsert", None, ("dns/controller.go", "z.mu.Lock()"), no_holder=True),
    "stack-burst": fault(
        "stuck", "Stack roll-outs occupy all four pool goroutines and wait for subtasks queued on the same pool.",
        "work.(*Pool).Do compute.(*Controller).rollOut", "compute.(*Controller).rollOut",
        ("compute/controller.go", "g.Wait()")),
    "audit-collector": fault(
        "stuck", "The audit collector stops reading, a write with no deadline blocks, and the audit and change "
        "channels fill until a writer blocks holding the store's lock.",
        "audit.(*Trail).ship audit.(*Trail).Record store.(*Store).Put store.(*Store).Advance "
        "store.(*Store).Get store.(*Store).List",
        "audit.(*Trail).ship", ("audit/audit.go", "enc.Encode"), collateral=[CONN_READER]),
    "shutdown-billing": fault(
        "stuck", "At shutdown two collectors send refused reports to a spool writer that has already exited, so "
        "the process refuses writes and never ends.",
        "metering.(*Meter).flush metering.(*Meter).Close", "metering.(*Meter).flush",
        ("metering/meter.go", "m.spool <- r")),
    "rack-drain": fault(
        "stuck", "Draining many hosts makes the scheduler's loop send to its own full inbox, which blocks every "
        "machine worker.",
        "compute.(*Scheduler).submit compute.(*Scheduler).Place", "compute.(*Scheduler).evacuate",
        ("compute/scheduler.go", "s.submit(placeRequest{name, make")),
    "slow-pricing": fault(
        "leak", "Price quotes that arrive after the deadline are sent on an unbuffered channel that nobody reads.",
        "cloud.(*Client).Offers.func1", None, ("cloud/pricing.go", "quotes <- quote")),
    "webhook-errors": fault(
        "leak", "Webhook error responses are not closed, so each keeps a connection and its two transport "
        "goroutines.",
        "net/http.(*persistConn).readLoop net/http.(*persistConn).writeLoop", None,
        ("webhook/webhook.go", "subscriber answered"), root_line_in_dump=False),
    "resize-capacity": fault(
        "leak", "A resize that fails its capacity check returns before deferring the lease's release, so the "
        "lease is renewed for ever.",
        "cloud.(*Lease).keepAlive", None, ("cloud/lease.go", "select {")),
    "export-preview": fault(
        "leak", "A truncated export stops reading its pipe without closing it, so the CSV writer blocks for ever.",
        "api.writeInventory", None, ("api/streams.go", "WriteAll")),
    "volume-missing": fault(
        "leak", "Releasing a volume retries a permanent 404 for ever, one sleeping goroutine for each volume.",
        "compute.(*Controller).releaseVolume", None, ("compute/controller.go", "time.Sleep(delay)")),
}


def parse(path: Path) -> list[Goroutine]:
    found = []
    for block in gzip.decompress(path.read_bytes()).decode().strip().split("\n\n"):
        head, *lines = block.splitlines()
        calls = [line for line in lines if not line.startswith("\t")]
        creator = calls.pop().split()[2] if calls[-1].startswith("created by") else ""
        found.append(Goroutine(re.search(r"\[([^,\]]*)", head)[1], [c.rsplit("(", 1)[0] for c in calls], creator, block))
    return found


def label(folder: Path, case: str, tags: list[str]) -> dict[str, Any]:
    run = dict(RUNS[case])
    files = [f"{case}.{tag}.txt.gz" for tag in tags]
    dumps = [parse(folder / name) for name in files]
    seen = {frame for dump in dumps for g in dump for frame in g.frames}
    run["culprits"] = [c for c in run["culprits"] if c in seen]
    faulty = [[g for g in dump if set(run["culprits"]) & {*g.frames, g.creator}] for dump in dumps]
    counts = [len(matches) for matches in faulty]
    if run["truth"] != "healthy":
        assert all(counts), case
        in_dump = any(re.search(rf"/{run['root_line']}\b", g.text) for g in faulty[-1])
        assert in_dump == run.get("root_line_in_dump", True), case
        for root in filter(None, [run["root"], *run.get("also_root", [])]):
            assert all(any(root in g.frames for g in matches) for matches in faulty), (case, root)
    if run["truth"] == "leak":
        assert counts == sorted(set(counts)), case
    totals = [len(dump) for dump in dumps]
    print(folder.name, case, totals, counts, dict(Counter(g.state for g in faulty[-1])))
    also = {"also": [f"{case}.15m.debug1.txt.gz"]} if folder.name == "dumps" else {}
    return {"case": case, "go": "go1.26.3", "files": files, **also, "goroutines": totals, **run,
            "faulty": counts[-1], "faulty_per_file": counts}


def main() -> None:
    out = Path(sys.argv[1])
    for name, tags in (("fresh", ["35s", "45s"]), ("dumps", ["05m", "10m", "15m"])):
        cases = [case for case, run in RUNS.items() if name == "dumps" or run["truth"] != "leak"]
        labels = [label(out / name, case, tags) for case in cases]
        (out / name / "labels.json").write_text(json.dumps(labels, indent=2) + "\n")


if __name__ == "__main__":
    main()
