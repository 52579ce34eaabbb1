"""Write labels.json for dumps/ and fresh/, checking each label against its dumps. Usage: label.py OUT."""

import gzip
import json
import re
import sys
from pathlib import Path
from typing import Any

P = "example.com/clinic/internal/"

# "at" is the function whose frame gives root_line; "state" narrows it to goroutines in that state.
RUNS: dict[str, dict[str, Any]] = {
    "series": dict(
        truth="stuck", culprits=["database/sql.(*DB).conn"], root=P + "store.(*Store).isOpen",
        at=P + "store.(*Store).isOpen", collateral=["database/sql.(*Tx).awaitDone"],
        how="Four transactions hold all four connections of the scheduling pool and each queries the pool for another, so every scheduling query waits."),
    "cover": dict(
        truth="stuck", culprits=[P + "roster.(*Roster).OnDuty", P + "roster.(*Roster).Assign"],
        root=P + "roster.(*Roster).Cover", also_root=[P + "roster.(*Roster).Assign"], at=P + "roster.(*Roster).adjacent",
        how="Cover takes the roster's read lock a second time after a writer has queued, which blocks all readers and writers."),
    "compliance": dict(
        truth="stuck", culprits=[P + "audit.(*Trail)." + f for f in ("Record", "encode", "forward")],
        root=P + "audit.(*Trail).forward", at=P + "audit.(*Trail).forward",
        how="The audit collector stops reading, a write without a deadline blocks, two channels fill, and Record holds its mutex over a send, stopping every audited request."),
    "merge": dict(
        truth="stuck", culprits=[P + "patients.(*Registry)." + f for f in ("Merge", "Rename", "Find")],
        root=P + "patients.(*Registry).Merge", also_root=[P + "patients.(*Registry).Rename"], at=P + "patients.(*Registry).Merge",
        how="Merge locks the registry then a chart while Rename locks the chart then the registry, and occasional searches queue behind them."),
    "orders": dict(
        truth="stuck", culprits=[P + "lab.(*Accessions).Next"], root=None, no_holder=True, at=P + "lab.(*Accessions).Next",
        how="Next returns an error for an unknown specimen type without unlocking, so every later order waits for the mutex."),
    "checkin": dict(
        truth="stuck", culprits=[P + "insurer.(*Client).bearer"], root=P + "insurer.(*Client).signIn", at=P + "insurer.(*Client).signIn",
        how="A token request without a timeout is never answered, and every check-in joins its singleflight call."),
    "reports": dict(
        truth="stuck", culprits=[P + "report.(*Renderer).convert", P + "report.(*Renderer).Render"],
        root=P + "report.(*Renderer).convert", at=P + "report.(*Renderer).convert",
        how="All three render workers read a child's stdout to its end while the child is blocked on a full stderr pipe, so report requests wait."),
    "feed": dict(
        truth="stuck", culprits=[P + "lab.(*Feed).submit"], root=None, at=P + "lab.(*Feed).submit",
        how="The only verification goroutine panicked on a value without a unit and was not restarted, so instrument sessions block sending to it."),
    "settings": dict(
        truth="stuck", culprits=[P + "notify.(*Reminders)." + f for f in ("retire", "sender", "Configure")],
        root=P + "notify.(*Reminders).retire", also_root=[P + "notify.(*Reminders).sender"], at=P + "notify.(*Reminders).retire",
        how="On a settings change the supervisor waits for its senders to exit while they wait for it to take their receipts, so no reminder is sent again."),
    "prescribing": dict(
        truth="leak", culprits=[P + "formulary.(*Checker).Interactions.func1"], root=None,
        at=P + "formulary.(*Checker).Interactions.func1", state="chan send",
        how="Lookups that finish after the caller's timeout block for ever sending on an unbuffered channel."),
    "address": dict(
        truth="leak", culprits=["net/http.(*persistConn).readLoop", "net/http.(*persistConn).writeLoop"], root=None,
        source=("internal/patients/address.go", "resp.StatusCode != http.StatusOK"),
        how="Normalise does not close the body of a 429 response, which strands a connection's read and write loops each time (the culprits also match a few healthy connections)."),
    "notes": dict(
        truth="leak", culprits=[P + "live.(*presence).renew"], root=None, at=P + "live.(*presence).renew",
        how="An editor's presence ticker is stopped only by a normal websocket close, so each dropped connection leaves one running."),
    "timeline": dict(
        truth="leak", culprits=[P + "patients.Timeline.visits.func1"], root=None, at=P + "patients.Timeline.visits.func1",
        how="Timeline returns at its limit without stopping its iter.Pull iterator, leaving one coroutine per limited request."),
    "discharge": dict(
        truth="leak", culprits=[P + "notify.(*Partners).deliver"], root=None, at=P + "notify.(*Partners).deliver", state="sleep",
        how="Each event for a practice that answers 410 is retried for ever by its own goroutine, with a capped backoff."),
    "steady": dict(how="Ordinary traffic at a constant rate."),
    "quiet": dict(how="A tenth of the ordinary traffic, so pools and streams sit idle for minutes."),
    "busy": dict(how="Heavy traffic with fax, report, reminder and claim backlogs that keep moving."),
    "growing": dict(how="Dashboards, boards, instruments and fax users keep joining, and all are served."),
}

Goroutine = tuple[str, dict[str, str]]


def parse(path: Path) -> list[Goroutine]:
    """Return each goroutine's header and a map from its frames and creator to file:line."""
    found = []
    for block in gzip.decompress(path.read_bytes()).decode().strip().split("\n\n"):
        header, *lines = block.split("\n")
        frames: dict[str, str] = {}
        for call, place in zip(lines[::2], lines[1::2]):
            name = re.sub(r"^created by | in goroutine \d+$|\([^()]*\)$", "", call)
            frames.setdefault(name, place.split()[0].rsplit("/", 1)[-1])
        found.append((header, frames))
    return found


def label(case: str, folder: Path, moments: list[str]) -> dict[str, Any]:
    """Build one run's label from its dumps."""
    run = RUNS[case]
    files = [f"{case}.{moment}.txt.gz" for moment in moments]
    dumps = [parse(folder / name) for name in files]
    culprits = run.get("culprits", [])
    faulty = [sum(any(c in frames for c in culprits) for _, frames in dump) for dump in dumps]
    out = dict(case=case, how=run["how"], go="go1.26.3", files=files, goroutines=[len(d) for d in dumps],
               truth=run.get("truth", "healthy"), culprits=culprits, faulty=faulty[-1], faulty_per_file=faulty,
               root=run.get("root"), root_line=None)
    if folder.name == "dumps":
        out["also"] = [f"{case}.15m.debug1.txt.gz"]
    out.update({key: run[key] for key in ("also_root", "collateral", "no_holder") if key in run})
    # Under a minute no wait time is printed, so one dump of these looks like a slow provider or a backlog.
    if folder.name == "fresh" and case in ("checkin", "reports"):
        out["needs_series"] = True
    if not culprits:
        return out | {"long_polls": True}
    assert all(faulty), case
    seen = {name for _, frames in dumps[-1] for name in frames}
    out["culprits"] = [c for c in culprits if any(c in frames for dump in dumps for _, frames in dump)]
    assert {run["root"], *run.get("also_root", []), *run.get("collateral", [])} - {None} <= seen, case
    if "source" in run:
        name, text = run["source"]
        lines = (Path(__file__).parent / name).read_text().splitlines()
        number = next(n for n, line in enumerate(lines, 1) if text in line)
        return out | {"root_line": f"{Path(name).name}:{number}", "root_line_in_dump": False}
    places = [frames[run["at"]] for header, frames in dumps[-1] if run["at"] in frames and run.get("state", "") in header]
    return out | {"root_line": max(places, key=places.count)}


def main() -> None:
    out = Path(sys.argv[1])
    for name, moments in (("fresh", ["35s", "45s"]), ("dumps", ["05m", "10m", "15m"])):
        labels = [label(case, out / name, moments) for case, run in RUNS.items() if name == "dumps" or run.get("truth") != "leak"]
        (out / name / "labels.json").write_text(json.dumps(labels, indent=2) + "\n")


if __name__ == "__main__":
    main()
