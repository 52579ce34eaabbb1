"""The runs to record. labels.json says what happens in each."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Case:
    name: str
    truth: str
    fault: str = ""
    profile: str = "steady"
    counter: str = "surveys"  # stops in a stuck run, keeps rising otherwise


CASES = [
    Case("wh01", "leak", fault="preview", counter="previews"),
    Case("wh02", "stuck", fault="departure", counter="yard"),
    Case("wh03", "healthy", profile="ramp"),
    Case("wh04", "stuck", fault="render", counter="labels"),
    Case("wh05", "stuck", fault="duplicate", counter="postings"),
    Case("wh06", "leak", fault="resume", counter="resumes"),
    Case("wh07", "healthy"),
    Case("wh08", "stuck", fault="relay", counter="batches"),
    Case("wh09", "stuck", fault="valuation", counter="adjustments"),
    Case("wh10", "leak", fault="quotes", counter="quotes"),
    Case("wh11", "stuck", fault="drain"),
    Case("wh12", "healthy", profile="bursty", counter="matches"),
    Case("wh13", "leak", fault="watch", counter="watches"),
    Case("wh14", "stuck", fault="zone", counter="putaways"),
    Case("wh15", "stuck", fault="token", counter="bookings"),
    Case("wh16", "healthy", profile="quiet"),
    Case("wh17", "leak", fault="firstscan", counter="scans"),
    Case("wh18", "stuck", fault="requeue", counter="totes"),
]
