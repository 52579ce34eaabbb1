// The findings.

/**
 * The start of the keys of a finding's folds.
 * @param {Finding} finding
 */
function findingKey(finding) {
  const { findings, cleared } = answerFor(finding.part);
  return `finding ${[...findings, ...cleared].indexOf(finding)}`;
}

/**
 * A fleet's finding counts the goroutines of its worst process.
 * @param {Finding} finding
 * @returns {Place}
 */
function scopeOfFinding(finding) {
  return finding.processes.length > 0 ? processPlace(finding.part, finding.processes[0]) : {};
}

/**
 * @param {string} title
 * @param {string} key
 * @param {Child[]} items
 */
function bulletsView(title, key, items) {
  if (items.length === 0) return [];
  const list = paged(`${key} ${title}`, el("ul", "bullets"), items, 8, (item) => el("li", "", item));
  return [el("h3", "", title), list];
}

/**
 * @param {Finding} finding
 * @param {number | null} ordinal Cleared findings have none.
 */
function findingStacks(finding, ordinal) {
  const { part } = finding;
  const ids = groupIdsOf(finding);
  if (ids.length === 0) return [];
  const scope = scopeOfFinding(finding);
  const inScope = new Map(scopedRows(part, scope).map((row) => [row.group.id, row]));
  const rows = ids.flatMap((id) => inScope.get(id) ?? []);
  const [hidden, held] = [ids.length - rows.length, goroutinesIn(rows)];

  const list = paged(`${findingKey(finding)} stacks`, el("div", "stack-links"), rows, 7, ({ group, count }) =>
    groupLink(
      part,
      { ...scope, group: group.id },
      "",
      el("b", "", number(count)),
      el(
        "span",
        "",
        el("code", "", group.name),
        " ",
        finding.roots.includes(group.id) && el("span", "tag", "cause"),
        finding.symptoms.includes(group.id) && el("span", "tag", "symptom"),
      ),
      stateBadge(group),
    ),
  );
  const all = ordinal !== null && rows.length > 1 && fragment(part, { ...scope, stacks: `${ordinal}` });
  const differs = hidden === 0 && finding.count > 0 && held !== finding.count;
  const difference = `The finding counts ${counted(finding.count)}; these stacks hold ${number(held)}.`;
  return [
    el("h3", "", "Stacks ", all && el("a", { href: all }, `list all ${number(rows.length)}, with ${counted(held)}`)),
    list,
    differs && el("p", "status muted", difference),
    hidden > 0 && el("p", "status muted", `${counted(hidden, "stack")} hidden by a filter or regrouped.`),
  ];
}

/** @param {{short: string, place: string}} frame */
function siteView({ short, place }) {
  return el("p", "look-at", el("b", "", short), " ", placeView(place));
}

/**
 * Who started the goroutines of a leak, since that is where it is mended.
 * @param {Finding} finding
 */
function findingParents(finding) {
  if (finding.kind !== "leak") return [];
  const [id] = groupIdsOf(finding);
  const lineage = lineageView(finding.part, id, 3);
  if (lineage) return [el("h3", "", "Started by"), el("p", "", lineage)];
  // A comparison has no tree, but it has the `go` statement.
  const site = frameTable[groupById(finding.part, id)?.creator ?? -1];
  return site ? [el("h3", "", "Started at"), siteView(site)] : [];
}

/**
 * @param {Finding} finding
 * @param {number | null} ordinal
 */
function findingBody(finding, ordinal) {
  const key = findingKey(finding);
  const frame = finding.look_at === null ? null : frameTable[finding.look_at];
  const reasons = [
    ...bulletsView("Evidence", key, finding.evidence),
    finding.calls && el("h3", "", "Calls"),
    finding.calls && el("p", "", finding.calls),
    ...bulletsView("But", key, finding.against),
    frame && el("h3", "", "Look at"),
    frame && siteView(frame),
    ...finding.code.map(codeView),
    finding.advice && el("h3", "", "What to do"),
    finding.advice && el("p", "", finding.advice),
  ];
  const processes = finding.processes.map((name) =>
    el("a", { href: fragment(finding.part, processPlace(finding.part, name)) }, name),
  );
  const pointers = [
    ...findingStacks(finding, ordinal),
    ...findingParents(finding),
    ...bulletsView("Processes, worst first", key, processes),
  ];
  const rule = el("p", "rule muted", `${finding.rule} · ${finding.fingerprint}`);
  if (finding.chain.length > 1) {
    const chain = chainView(finding.chain, finding.part, scopeOfFinding(finding));
    return el("div", "finding-body chained", el("div", "", reasons, pointers, rule), chain);
  }
  const race = raceOf(finding);
  const accesses = race && [...race.accesses.map(accessView), el("p", "rule muted", raceCaption(race))];
  return el("div", "finding-body", el("div", "", reasons, rule), el("div", "", pointers, accesses));
}

/**
 * @param {Finding} finding
 * @param {number | null} ordinal
 * @param {boolean} open
 */
function findingView(finding, ordinal, open) {
  const { name, processes } = page.parts[finding.part];
  const siblings = counted(processes.length, "process", "processes");
  const reach = finding.processes.length
    ? `${number(finding.processes.length)} of ${siblings}${page.parts.length > 1 ? ` of ${name}` : ""}`
    : finding.count > 0 && finding.kind !== "race" && counted(finding.count);
  const summary = [
    el("span", "severity", ordinal === null ? "cleared" : `${ordinal} · ${finding.severity}`),
    el("span", "title", finding.title),
    el("span", "reach muted", [finding.kind, reach].filter(Boolean).join(" · ")),
  ];
  const tone = ordinal === null ? "healthy" : finding.severity;
  const view = fold(findingKey(finding), `finding ${tone}`, summary, () => findingBody(finding, ordinal), open);
  if (ordinal !== null) view.id = `finding-${ordinal}`;
  return view;
}

/** @param {Answer} answer */
function findingsView({ findings, cleared }) {
  if (findings.length + cleared.length === 0) return null;
  return section(
    "findings",
    "Findings",
    "Most important first.",
    paged("findings", el("div", "findings"), findings, 10, (finding, index) =>
      findingView(finding, index + 1, index === 0 || (index < 3 && finding.severity === "error")),
    ),
    cleared.length > 0 && [
      el("h3", "", "Leak candidates that did not grow"),
      paged("findings cleared", el("div", "findings"), cleared, 3, (finding) => findingView(finding, null, false)),
    ],
  );
}

/**
 * Has a finding open when the page is next drawn.
 * @param {Finding} finding
 */
function unfoldFinding(finding) {
  pageTo("findings", answerFor(finding.part).findings.indexOf(finding));
  folds.set(findingKey(finding), 1);
}
