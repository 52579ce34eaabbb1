// One group in the list of stacks.

/**
 * What tells groups of one name apart: the program's own line, or else the library object.
 * @param {Group} group
 */
function whereabouts(group) {
  const own = frameTable[group.frames[group.origins.indexOf("a")]];
  if (!own) return group.thing;
  const file = own.place.slice(own.place.lastIndexOf("/") + 1);
  return own.short === group.name ? file : `under ${own.short} ${file}`;
}

/**
 * The finding that names a group, unless one process is listed and it is of others.
 * @param {number} part
 * @param {Group} group
 */
function mentionOf(part, group) {
  const mention = mentionsIn(part).get(group.id);
  const process = nth(page.parts[part].processes, currentPlace().process);
  if (!mention || !process) return mention;
  return answerFor(part).findings[mention.number - 1].processes.includes(process.name) ? mention : undefined;
}

/**
 * @param {number} part
 * @param {Group} group
 * @param {Term[]} terms
 */
function groupBody(part, group, terms) {
  const { history, spread } = group;
  const mention = mentionOf(part, group);
  const ordinal = String(mention?.number);
  const labels = group.labels?.map(([label, count]) => `${label} (${number(count)})`).join(", ");
  /** @type {[string, Child][]} */
  const facts = [
    ["Group", groupLink(part, { group: group.id }, "searched", group.id)],
    ["Finding", mention && el("a", { href: fragment(part, { finding: ordinal }) }, `number ${ordinal}`)],
    ["Started by", lineageView(part, group.id, 1)],
    ["Ids", group.ids],
    ["Part of", group.thing && el("span", "searched", group.thing)],
    ["Waits on", group.waits_on],
    ["Marked leaked", group.leaked ? number(group.leaked) : null],
    ["Counts", history?.counts.map(number).join(" → ")],
    ["Rate", history?.per_minute ? `${signed(history.per_minute)} a minute` : null],
    ["Also in the dump before", typeof history?.survivors === "number" && number(history.survivors)],
    ["Processes", spread && number(spread.processes)],
    ["In one process", spread && `median ${number(spread.median)}, at most ${number(spread.max)}`],
    ["Labels", labels && el("span", "searched", labels)],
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
 * @param {() => void} onToggle
 */
function groupView(part, { group, count }, terms, open, onToggle) {
  const { history, spread } = group;
  const mention = mentionOf(part, group);
  const role = mention?.isCause ? "cause of" : "in";
  const where = whereabouts(group) ?? "";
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
      mention && el("span", `severity ${mention.severity}`, `${role} finding ${mention.number}`),
      isIdle(part, group) && el("span", "tag", "idle"),
      page.command === "summarize" && group.account === "unexplained" && el("span", "tag guess", "unexplained"),
      matchesView(group, terms, `${group.name}\n${where}\n${group.state}`),
    ),
    history && el("span", "trend", sparkline(history.counts), signed(changeOf(group))),
    spread && el("span", "trend muted", `median ${number(spread.median)}, max ${number(spread.max)}`),
    stateBadge(group),
    el("span", "waited muted", group.wait?.[1]),
  );
  const cells = [...highlight(summary, terms).children];
  const view = lazyDetails("group", cells, () => groupBody(part, group, terms), open, onToggle);
  view.dataset.group = group.id;
  return view;
}
