// Searching and sorting groups.

/**
 * Every word must occur in a group, and no word that starts with `-`. Quotes join words.
 * @param {Group[]} groups
 * @param {string} query
 */
function searchGroups(groups, query) {
  for (const [, minus, quoted, bare] of query.toLowerCase().matchAll(/(-?)(?:"([^"]*)"?|(\S+))/g)) {
    const word = quoted ?? bare;
    if (word === "" || word === "-") continue;
    // Frames are shared, so each is tested once and not once for every stack.
    const hits = frameTexts().map((text) => text.includes(word));
    /** @param {Group} group */
    const matches = (group) =>
      group.frames.some((frame) => hits[frame]) ||
      hits[group.creator ?? -1] === true ||
      [group.id, group.name, group.state, group.thing, group.ids, group.labels?.map(([label]) => label)]
        .join("\n")
        .toLowerCase()
        .includes(word);
    groups = groups.filter((group) => matches(group) === !minus);
  }
  return groups;
}

/** @type {string[] | undefined} */
let frameTextCache;

function frameTexts() {
  frameTextCache ??= frameTable.map((f) => `${f.full}\n${f.short}\n${f.place}`.toLowerCase());
  return frameTextCache;
}

/** The orders on offer. The first leaves the groups as the report or the finding has them. */
function groupOrders() {
  /** @type {Record<string, (a: Group, b: Group) => number>} */
  const orders = {
    "Report order": () => 0,
    "Most goroutines": (a, b) => b.count - a.count,
    "Longest wait": (a, b) => (b.wait?.[0] ?? 0) - (a.wait?.[0] ?? 0),
    "Deepest stack": (a, b) => b.frames.length - a.frames.length,
    Name: (a, b) => Number(a.name > b.name) - Number(a.name < b.name),
    State: (a, b) => Number(a.state > b.state) - Number(a.state < b.state),
  };
  if (page.command === "diff") orders["Most growth"] = (a, b) => changeOf(b) - changeOf(a);
  if (page.command === "fleet") {
    /** @param {Group} group */
    const excess = ({ spread }) => (spread ? spread.max - spread.median : 0);
    orders["Most uneven"] = (a, b) => excess(b) - excess(a);
  }
  return orders;
}
