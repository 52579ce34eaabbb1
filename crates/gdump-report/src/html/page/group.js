// One group in the list of stacks.

/** A closed row has no room for more findings than this. */
const MOST_TAGS = 3;

/**
 * The findings that name a group: only those of the process that is listed, and first the one that is.
 * @param {number} part
 * @param {Group} group
 */
function mentionsOf(part, group) {
  const place = currentPlace();
  const process = nth(page.parts[part].processes, place.process);
  /** @param {Mention} mention */
  const isListed = ({ number }) => Number(number === Number(place.stacks));
  return (mentionsIn(part).get(group.id) ?? [])
    .filter(({ finding }) => !process || finding.processes.includes(process.name))
    .sort((a, b) => isListed(b) - isListed(a));
}

/** @param {Mention} mention */
function mentionTag({ number, finding, isCause }) {
  return el("span", `severity ${finding.severity}`, `${isCause ? "cause of" : "in"} finding ${number}`);
}

/**
 * @param {number} part
 * @param {Group} group
 * @param {Term[]} terms
 */
function groupBody(part, group, terms) {
  const { history, spread } = group;
  const findings = mentionsOf(part, group).flatMap(({ number }, at) => [
    at > 0 && ", ",
    el("a", { href: fragment(part, { finding: String(number) }) }, `number ${number}`),
  ]);
  // A fleet keeps the lines and the details of the first process that has the stack.
  const { processes } = page.parts[part];
  const example = processes[spread?.counts.findIndex((count) => count > 0) ?? -1];
  const isOfListed = example === (nth(processes, currentPlace().process) ?? example);
  const labels = group.labels?.map(([label, count]) => `${label} (${number(count)})`).join(", ");
  const locks = group.locks?.slice(0, 4).map((lock, at) => (at < 3 ? lock : "…")).join(", ");
  const parent = ancestorsOf(part, group.id, 1).at(0);
  /** @type {[string, Child][]} */
  const facts = [
    ["Group", groupLink(part, { group: group.id }, "searched", group.id)],
    ["Finding", findings.length > 0 && el("span", "", findings)],
    [parent?.label ?? "", parent?.view],
    ["Ids", group.ids],
    ["Part of", group.thing && el("span", "searched", group.thing)],
    ["Locks awaited", locks && el("span", "searched", locks)],
    ["Counts", history?.counts.map(number).join(" → ")],
    ["Rate", history?.per_minute ? `${signed(history.per_minute)} a minute` : null],
    ["Also in the dump before", typeof history?.survivors === "number" && number(history.survivors)],
    ["Processes", spread && number(spread.processes)],
    ["In one process", spread && `median ${number(spread.median)}, at most ${number(spread.max)}`],
    ["Example from", processes.length > 1 && example?.name],
    ["Waits on", isOfListed && group.waits_on],
    ["Marked leaked", isOfListed && group.leaked ? number(group.leaked) : null],
    ["Labels", isOfListed && labels && el("span", "searched", labels)],
  ];
  const known = facts.filter(([, value]) => value);
  const list = known.map(([name, value]) => el("div", "", el("dt", "", name), el("dd", "", value)));
  const body = el("div", "group-body", el("dl", "", list), group.code && codeView(group.code), stackView(group));
  return highlight(body, terms);
}

/**
 * @param {number} part
 * @param {Row} row
 * @param {Term[]} terms
 * @param {boolean} open
 * @param {(open: boolean) => void} onToggle
 */
function groupView(part, { group, count, wait }, terms, open, onToggle) {
  const { history, spread } = group;
  // A note adds nothing beside a weightier finding.
  const mentions = mentionsOf(part, group).filter(({ finding }, at) => at === 0 || finding.severity !== "note");
  const where = distinction(part, group);
  const whole = count < group.count && el("small", "muted", `of ${number(group.count)}`);
  const summary = el(
    "summary",
    "",
    el("span", "count", el("b", "", number(count)), whole),
    el(
      "span",
      "label",
      el("span", "name", group.name),
      where && el("span", "muted searched", where),
      ...mentions.slice(0, MOST_TAGS).map(mentionTag),
      isIdle(part, group) && el("span", "tag", "idle"),
      page.command === "summarize" && group.account === "unexplained" && el("span", "tag guess", "unexplained"),
      matchesView(group, terms, `${group.name}\n${where}\n${group.state}`),
    ),
    history && el("span", "trend", sparkline(history.counts), signed(changeOf(group))),
    spread && el("span", "trend muted", `median ${number(spread.median)}, max ${number(spread.max)}`),
    stateBadge(group),
    el("span", "waited muted", wait?.[1]),
  );
  const cells = [...highlight(summary, terms).children];
  const view = lazyDetails("group", cells, () => groupBody(part, group, terms), open, onToggle);
  view.dataset.group = group.id;
  return view;
}
