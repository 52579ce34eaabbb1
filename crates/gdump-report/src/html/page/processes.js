// The processes of one program in a fleet.

/** @param {Part} part */
function processesView({ name, processes }) {
  if (processes.length === 0) return null;
  const most = largest(processes, (process) => process.goroutines);
  const ranked = [...processes].sort(
    (a, b) =>
      Number(b.outlier) - Number(a.outlier) ||
      HEALTHS.indexOf(a.health) - HEALTHS.indexOf(b.health) ||
      b.goroutines - a.goroutines,
  );
  const list = paged(el("div", "bars"), ranked, 12, (process) =>
    el(
      "div",
      `bar process ${process.health}`,
      el("span", "name", process.name),
      el(
        "span",
        "tags",
        process.outlier && el("span", "tag outlier", "outlier"),
        el("span", "severity", process.health),
      ),
      meter(process.goroutines / most, ""),
      el("b", "", number(process.goroutines)),
    ),
  );
  const hint = `Goroutines in each process of ${name}. An outlier has far more of something than its siblings.`;
  return section("processes", "Processes", hint, el("div", "card", list));
}
