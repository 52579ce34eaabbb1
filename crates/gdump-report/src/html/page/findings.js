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
 * @param {Row[]} rows Its stacks, which hold more or fewer goroutines than it counts.
 */
function whyCountsDiffer({ rule, title, count, groups, part }, rows) {
  const ids = new Set(groups);
  const [held, own] = [goroutinesIn(rows), goroutinesIn(rows.filter(({ group }) => ids.has(group.id)))];
  const reasons = [`The finding counts ${counted(count)}; these stacks hold ${number(held)}.`];
  if (held > own) reasons.push(`It leaves out the ${number(held - own)} in stacks that are only a symptom or a cause.`);
  if (own === count) return reasons.join(" ");

  // A filter only lowers what the stacks hold, and the page cannot tell by how much.
  const isFiltered = page.parts[part].hidden > 0;
  if (title.startsWith("before the restart")) {
    reasons.push("Its count is from before the restart, and the stacks are of the last dump.");
  } else if (own < count && rule === "crash") {
    reasons.push("It counts each time that the panic was logged.");
  } else if (own < count && isFiltered) {
    reasons.push("This report is filtered, which may hide the rest.");
  } else if (rule === "outlier") {
    reasons.push("It counts how many more this process has than the median of its program.");
  } else if (own > count && rule === "idle-since-startup") {
    reasons.push("It counts only the share that has been idle since start-up.");
  } else if (own > count) {
    const merged = page.command === "summarize" ? "" : ", since a comparison merges similar stacks";
    const others = `${isFiltered ? "at least " : ""}${counted(own - count)}`;
    reasons.push(`These also hold ${others} that it is not about${merged}.`);
  }
  return reasons.join(" ");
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
        distinctionView(part, group),
      ),
      stateBadge(group),
    ),
  );
  const all = ordinal !== null && rows.length > 1 && fragment(part, { ...scope, stacks: `${ordinal}` });
  const differs = hidden === 0 && finding.count > 0 && held !== finding.count;
  return [
    el("h3", "", "Stacks ", all && el("a", { href: all }, `list all ${number(rows.length)}, with ${counted(held)}`)),
    list,
    differs && el("p", "status muted", whyCountsDiffer(finding, rows)),
    hidden > 0 && el("p", "status muted", `${counted(hidden, "stack")} hidden by a filter or regrouped.`),
  ];
}

/** @param {{short: string, place: string}} frame */
function siteView({ short, place }) {
  return el("p", "look-at", el("b", "", short), " ", placeView(place));
}

/**
 * What the page has of a leak's first stack. The tree keeps it through regrouping.
 * @param {Finding} finding
 */
function leakedStack(finding) {
  const [id] = groupIdsOf(finding);
  const stack = groupById(finding.part, id) ?? forestOf(finding.part).byGroup.get(id);
  return { id, stack, isLeftOut: id !== undefined && !stack };
}

/**
 * The line to look at, or why a leak has none.
 * @param {Finding} finding
 */
function findingLine(finding) {
  const heading = el("h3", "", "Look at");
  if (finding.look_at !== null) return [heading, siteView(frameTable[finding.look_at])];
  if (finding.kind !== "leak") return [];
  const { stack, isLeftOut } = leakedStack(finding);
  let why = "";
  if (finding.rule === "outlier") {
    why = "This finding compares counts, which do not tell what made the goroutines.";
  } else if (isLeftOut) {
    why = "This report leaves out the stack that would tell why.";
  } else if (stack?.creator !== undefined) {
    why = "A library started them. The dump has the library's go statement, but not the program's call.";
  } else if (stack && stack.count > 0) {
    why = "They run only library code, and this dump does not record who started them.";
  }
  return [heading, el("p", "no-line", `There is no line to show. ${why}`)];
}

/**
 * Who started the goroutines of a leak, since that is where it is mended.
 * @param {Finding} finding
 */
function findingParents(finding) {
  if (finding.kind !== "leak") return [];
  const { id, stack, isLeftOut } = leakedStack(finding);
  const heading = el("h3", "", "Started by");
  if (isLeftOut) return [heading, el("p", "muted", "This report leaves out the stack that would tell.")];
  const site = frameTable[stack?.creator ?? -1];
  const started = site ? [heading, siteView(site)] : [];
  const ancestors = ancestorsOf(finding.part, id, 3);
  if (ancestors.length === 0) return started;
  const lineage = ancestors.map(({ label, view }) => el("li", "", `${label}: `, view));
  const caveat = el(
    "p",
    "status muted",
    "A dump shows where a parent is now, and not what it was doing when it started them.",
    ancestors.some(({ isOnly }) => !isOnly) && ` ${COMMONEST_PARENT}`,
  );
  return [...started, el("h3", "", "Ancestors"), el("ul", "lineage", lineage), caveat];
}

/**
 * @param {Finding} finding
 * @param {number | null} ordinal
 */
function findingBody(finding, ordinal) {
  const key = findingKey(finding);
  const reasons = [
    ...bulletsView("Evidence", key, finding.evidence),
    finding.calls && el("h3", "", "Calls"),
    finding.calls && el("p", "", finding.calls),
    ...bulletsView("But", key, finding.against),
    ...findingLine(finding),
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
  reveal("findings", [answerFor(finding.part).findings.indexOf(finding)]);
  folds.set(findingKey(finding), true);
}
