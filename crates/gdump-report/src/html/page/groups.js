// The list of groups, each with its stack.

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
 * @param {number} part
 * @param {Group} group
 * @param {Mention | undefined} mention
 */
function groupBody(part, group, mention) {
  const { history, spread } = group;
  const ordinal = String(mention?.number);
  /** @type {[string, Child][]} */
  const facts = [
    ["Group", groupLink(part, group.id, "", group.id)],
    ["Finding", mention && el("a", { href: fragment(part, { finding: ordinal }) }, `number ${ordinal}`)],
    ["Ids", group.ids],
    ["Part of", group.thing],
    ["Marked leaked", group.leaked ? number(group.leaked) : null],
    ["Counts", history?.counts.map(number).join(" → ")],
    ["Rate", history?.per_minute ? `${signed(history.per_minute)} a minute` : null],
    ["Also in the dump before", typeof history?.survivors === "number" && number(history.survivors)],
    ["Processes", spread && number(spread.processes)],
    ["In one process", spread && `median ${number(spread.median)}, at most ${number(spread.max)}`],
    ["Labels", group.labels?.map(([label, count]) => `${label} (${number(count)})`).join(", ")],
  ];
  const known = facts.filter(([, value]) => value);
  const list = known.map(([name, value]) => el("div", "", el("dt", "", name), el("dd", "", value)));
  return el("div", "group-body", el("dl", "", list), stackView(group));
}

/**
 * @param {number} part
 * @param {Group} group
 * @param {Mention | undefined} mention
 * @param {boolean} open
 */
function groupView(part, group, mention, open) {
  const { history, spread } = group;
  const role = mention?.isCause ? "cause of" : "in";
  const summary = [
    el("b", "count", number(group.count)),
    el(
      "span",
      "label",
      el("span", "name", group.name),
      el("span", "muted", whereabouts(group)),
      mention && el("span", `severity ${mention.severity}`, `${role} finding ${mention.number}`),
      group.idle && !mention && el("span", "tag", "idle"),
    ),
    history && el("span", "trend", sparkline(history.counts), signed(changeOf(group))),
    spread && el("span", "trend muted", `median ${number(spread.median)}, max ${number(spread.max)}`),
    stateBadge(group),
    el("span", "waited muted", group.wait?.[1]),
  ];
  const view = lazyDetails("group", summary, () => groupBody(part, group, mention), open);
  view.dataset.group = group.id;
  return view;
}

/** @param {number} index */
function groupList(index) {
  const part = page.parts[index];
  const mentions = mentionsIn(index);
  const orders = groupOrders();
  const search = el("input", {
    id: "search",
    type: "search",
    placeholder: "Search functions, files, states, labels; -word excludes",
    "aria-label": "Search stacks",
    "aria-keyshortcuts": "/",
    spellcheck: "false",
    oninput: () => {
      // Nobody means to search within a single stack.
      if (scope && scope.groups.length <= 1) scope = null;
      draw();
    },
  });
  const options = Object.keys(orders).map((name) => el("option", "", name));
  const order = el("select", { id: "order", "aria-label": "Order", onchange: draw }, options);
  const hideIdle = el("input", { type: "checkbox", onchange: draw });
  const status = el("p", { class: "status muted", role: "status" });
  const rows = el("div", "groups");
  /** @type {{label: string, groups: Group[]} | null} */
  let scope = null;

  function draw() {
    const pool = (scope ?? part).groups.filter((group) => !(hideIdle.checked && group.idle));
    const groups = searchGroups(pool, search.value).sort(orders[order.value]);
    const tally = [
      `${number(groups.length)} of ${counted(part.groups.length, "stack")}`,
      counted(sum(groups, (group) => group.count)),
      part.hidden > 0 && `a filter kept ${counted(part.hidden)} out of this report`,
    ];
    replace(status, scope && button(`${scope.label} ✕`, showAll, "scope"), tally.filter(Boolean).join(" · "));
    replace(rows, groups.length === 0 && el("p", "nothing muted", "No stack in this report matches."));
    paged(rows, groups, 40, (group, at) => {
      const open = groups.length <= 3 || (scope !== null && at === 0);
      return groupView(index, group, mentions.get(group.id), open);
    });
  }

  function showAll() {
    history.replaceState(null, "", fragment(index, { to: "stacks" }));
    narrow(null);
    search.focus();
  }

  /** @param {typeof scope} next */
  function narrow(next) {
    if (!next && !scope) return;
    scope = next;
    search.value = "";
    hideIdle.checked = false;
    draw();
  }

  draw();
  const toolbar = el("div", "toolbar", search, order, el("label", "", hideIdle, "Hide idle"));
  const hint = "Goroutines with the same stack, once each. Press / to search.";
  const view = section("stacks", "Stacks", hint, el("div", "card", toolbar, status, rows));
  return { view: part.groups.length + part.hidden > 0 ? view : null, narrow };
}
