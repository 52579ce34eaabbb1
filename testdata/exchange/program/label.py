"""Write labels.json for a recording and print the goroutines each label matches. Usage: label.py OUT_DIR."""

import gzip
import json
import re
import sys
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

P = "example.com/exchange/internal/"
GRPC = "google.golang.org/grpc"


class Goroutine(NamedTuple):
    state: str
    functions: list[str]
    lines: list[str]


def fault(truth: str, how: str, culprits: list[str], root: str | None, at: tuple[str, str], **extra: Any) -> dict[str, Any]:
    """Describe a fault. `at` is a source file and the text of the line to look at first."""
    source = Path(__file__).parent / "internal" / at[0]
    (line,) = [n for n, text in enumerate(source.read_text().splitlines(), 1) if at[1] in text]
    return {"how": how, "truth": truth, "culprits": culprits, "root": root, "root_line": f"{source.name}:{line}", **extra}


def healthy(how: str) -> dict[str, Any]:
    return {"how": how, "truth": "healthy", "culprits": [], "root": None, "root_line": None, "long_polls": True}


RUNS = {
    "stops": fault(
        "stuck", "A trade elects more stop orders than one market's inbox holds, so its matching loop blocks sending to itself and that market's orders wait.",
        [P + "matching.(*Market).elect", P + "matching.(*Market).Submit"],
        P + "matching.(*Market).elect", ("matching/market.go", "m.inbox <- command{")),
    "limits": fault(
        "stuck", "Headroom takes the risk read lock a second time after a limit update has queued for the write lock, and every order's risk check waits behind them.",
        [P + "risk.(*Engine).Limit", P + "risk.(*Engine).SetLimit", P + "risk.(*Engine).Headroom"],
        P + "risk.(*Engine).Headroom", ("risk/risk.go", "total += e.Limit(a)"),
        also_root=[P + "risk.(*Engine).SetLimit"]),
    "transfers": fault(
        "stuck", "Two opposite transfers each hold their source account and wait for the other's; balance queries and later transfers queue behind them.",
        [P + "ledger.(*Ledger).Transfer", P + "ledger.(*Ledger).Balance"],
        P + "ledger.(*account).credit", ("ledger/ledger.go", "dst.credit(amount)")),
    "surveillance": fault(
        "stuck", "A drop-copy consumer stops reading and the write to it has no deadline, which blocks the journal, then every matching loop, then order entry.",
        ["net.(*conn).Write", P + "dropcopy.(*Server).Publish", P + "journal.(*Journal).Append", P + "matching.(*Market).Submit"],
        P + "dropcopy.(*session).transmit", ("dropcopy/dropcopy.go", "enc.Encode(e)")),
    "instruments": fault(
        "stuck", "Amending an unlisted symbol returns with the catalog mutex held, so instrument queries and amendments wait for ever.",
        [P + "refdata.(*Catalog).TickSize", P + "refdata.(*Catalog).Amend"],
        None, ("refdata/refdata.go", '"not listed"'), no_holder=True, root_line_in_dump=False),
    "restart": fault(
        "stuck", "After SIGTERM, GracefulStop waits without a deadline for one idle basket stream that ignores the drain signal, so order entry is closed and the process never exits.",
        [P + "server.(*Server).Shutdown", P + "server.(*Server).basket", GRPC + ".(*Server).Serve.func1"],
        P + "server.(*Server).basket", ("server/gateway.go", "stream.RecvMsg(&o)")),
    "settlement": fault(
        "stuck", "A clearing error ends all settlement workers while the producer still sends to them, so the period never closes and the scheduler waits for its lock.",
        [P + "settlement.(*Service).ClosePeriod", P + "settlement.(*Service).enumerate"],
        P + "settlement.(*Service).enumerate", ("settlement/settlement.go", "work <- a")),
    "venue": fault(
        "stuck", "On a sequence gap a market-data consumer closes its link and waits on a WaitGroup that counts itself, so that venue's reconnect loop blocks on the same sync.Once.",
        [P + "marketdata.(*link).close"],
        P + "marketdata.(*link).resync", ("marketdata/client.go", "l.wg.Wait()")),
    "invoices": fault(
        "stuck", "Four invoices each hold one of the four SQL connections through open rows and wait for a second, starving every other query.",
        [P + "store.(*Store).Invoice", P + "store.(*Store).Position"],
        P + "store.(*Store).fee", ("store/store.go", "s.fee(id)")),
    "quotes": fault(
        "leak", "One market maker answers after the quote window, leaving each poll's goroutine sending on an unbuffered channel that nobody reads.",
        [P + "partner.(*Client).ask"], None, ("partner/partner.go", "out <- err")),
    "custodian": fault(
        "leak", "The custodian starts returning errors and the error path never closes the gRPC connection dialled for each call, leaving four library goroutines each time.",
        [GRPC + ".(*ccBalancerWrapper).watcher", GRPC + ".(*addrConn).resetTransport", GRPC + "/internal/transport.newHTTP2Client"],
        None, ("partner/partner.go", "errors.Join("), root_line_in_dump=False),
    "widgets": fault(
        "leak", "Each departed subscriber that asked for repeats leaves a goroutine ranging over a stopped ticker.",
        [P + "feed.(*subscriber).refresh"], None, ("feed/feed.go", "for range t.C")),
    "audit": fault(
        "leak", "Audit queries with a limit stop reading the journal's scan generator early, leaving it blocked on a send.",
        [P + "journal.(*Journal).Scan.func1"], None, ("journal/journal.go", "out <- e")),
    "confirmations": fault(
        "leak", "Member webhooks answer 410 Gone and each confirmation gets a goroutine that sleeps and retries without limit.",
        [P + "partner.(*Client).deliver"], None, ("partner/partner.go", "time.Sleep(delay)")),
    "steady": healthy("Steady trading with subscribers, streams, long polls, idle pools and a contended bank lock."),
    "quiet": healthy("Clients stay connected but make a thirtieth of the usual requests."),
    "busy": healthy("Exports and contract notes queue by the dozen behind a semaphore and a rate limit, and both queues keep moving."),
    "growing": healthy("Live subscribers, execution streams and traders keep joining throughout the run."),
}


def parse(path: Path) -> list[Goroutine]:
    goroutines = []
    for block in gzip.decompress(path.read_bytes()).decode().strip().split("\n\n"):
        head, *rest = block.splitlines()
        functions = [re.sub(r"^created by | in goroutine \d+$|\([^()]*\)$", "", s) for s in rest if s[0] != "\t"]
        lines = [s.split()[0].rsplit("/", 1)[-1] for s in rest if s[0] == "\t"]
        goroutines.append(Goroutine(re.split(r"[\[,\]]", head)[1], functions, lines))
    return goroutines


def label(folder: Path, case: str, marks: list[str]) -> dict[str, Any]:
    run = RUNS[case]
    files = [f"{case}.{mark}.txt.gz" for mark in marks]
    dumps = [parse(folder / name) for name in files]
    faulty = [[g for g in dump if set(g.functions) & set(run["culprits"])] for dump in dumps]
    for name, dump, matched in zip(files, dumps, faulty):
        print(folder.name, name, len(dump), dict(Counter(g.state for g in matched)))
        assert bool(matched) == (run["truth"] != "healthy"), name
        assert not run["root"] or any(run["root"] in g.functions for g in matched), name
    if run["root_line"] and run.get("root_line_in_dump", True):
        assert any(run["root_line"] in g.lines for g in faulty[-1]), case
    entry = {"case": case, **run, "go": "go1.26.3", "files": files, "goroutines": [len(d) for d in dumps],
             "faulty": len(faulty[-1]), "faulty_per_file": [len(f) for f in faulty]}
    if folder.name == "dumps":
        entry["also"] = [f"{case}.15m.debug1.txt.gz"]
    return entry


def main() -> None:
    for name, marks in (("fresh", ["35s", "45s"]), ("dumps", ["05m", "10m", "15m"])):
        folder = Path(sys.argv[1]) / name
        labels = [label(folder, case, marks) for case, run in RUNS.items() if name == "dumps" or run["truth"] != "leak"]
        (folder / "labels.json").write_text(json.dumps(labels, indent=2) + "\n")


if __name__ == "__main__":
    main()
