// Which groups the list of stacks shows for an address, and in what order.

/** @typedef {{group: Group, count: number, wait?: Wait | null}} Row Of the goroutines that are meant. */

/**
 * @typedef {object} Scope A part of the address that narrows the list.
 * @property {keyof Place} key
 * @property {string} label
 * @property {(group: Group) => number} count How many of a group's goroutines it keeps.
 */

/** @param {Row[]} rows */
function goroutinesIn(rows) {
  return sum(rows, (row) => row.count);
}

/**
 * @param {number} index
 * @param {typeof SCOPE_KEYS[number]} key
 * @param {string} value
 * @returns {Scope}
 */
function scopeOf(index, key, value) {
  const part = page.parts[index];
  /** @type {(label: string, test: (group: Group) => boolean) => Scope} */
  const whole = (label, test) => ({ key, label, count: (group) => (test(group) ? Infinity : 0) });
  /** @type {(label: string, ids: (string | null)[]) => Scope} */
  const among = (label, ids) => {
    const wanted = new Set(ids);
    return whole(label, (group) => wanted.has(group.id));
  };
  const absent = among(`${key}=${value}, which this report does not have`, []);
  switch (key) {
    case "group":
      return groupById(index, value) ? among(`Group ${value}`, [value]) : absent;
    case "state":
      return whole(`State ${value}`, (group) => group.state === value);
    case "thing": {
      const thing = part.things.find(({ name }) => name === value);
      const names = thing?.parts.length ? thing.parts : [value];
      return whole(thing?.label ?? value, (group) => names.includes(group.thing ?? ""));
    }
    case "stacks": {
      const finding = nth(answerFor(index).findings, value);
      return finding ? among(`Finding ${value}`, groupIdsOf(finding)) : absent;
    }
    case "through": {
      const box = flameBoxAt(index, value);
      return box ? among(`Through ${box.label}`, box.stacks.map(({ group }) => group.id)) : absent;
    }
    case "under": {
      const nodes = subtree(part.tree, Number(value) - 1);
      return nodes[0] ? among(`${nodes[0].name} and its descendants`, nodes.map(({ group }) => group)) : absent;
    }
    case "account": {
      const known = ACCOUNTS.find(({ account }) => account === value);
      if (!known) return absent;
      return { key, label: `Only ${known.label}`, count: (group) => countWithAccount(part, group, known.account) };
    }
    case "process": {
      const process = nth(part.processes, value);
      if (!process) return absent;
      return { key, label: process.name, count: (group) => nth(group.spread?.counts ?? [], value) ?? 0 };
    }
  }
}

/**
 * @param {number} part
 * @param {Place} place
 */
function scopesIn(part, place) {
  return SCOPE_KEYS.flatMap((key) => (place[key] === undefined ? [] : [scopeOf(part, key, place[key])]));
}

/**
 * The groups in all of a place's scopes, before the search and "Hide idle".
 * @param {number} part
 * @param {Place} place
 */
function scopedRows(part, place) {
  const scopes = scopesIn(part, place);
  /** @type {Row[]} */
  const rows = [];
  for (const group of page.parts[part].groups) {
    let most = Infinity;
    for (const scope of scopes) most = Math.min(most, scope.count(group));
    const wait = place.process === undefined ? group.wait : nth(group.spread?.waits ?? [], place.process);
    if (most > 0) rows.push({ group, count: Math.min(most, group.count), wait });
  }
  return rows;
}

/**
 * The order of the report, or that of the finding or the process whose stacks are listed.
 * @param {number} part
 * @param {Place} place
 * @returns {(a: Row, b: Row) => number}
 */
function reportOrder(part, place) {
  const finding = nth(answerFor(part).findings, place.stacks);
  if (!finding) return place.process === undefined ? () => 0 : (a, b) => b.count - a.count;
  const ranks = new Map(groupIdsOf(finding).map((id, rank) => [id, rank]));
  return (a, b) => (ranks.get(a.group.id) ?? 0) - (ranks.get(b.group.id) ?? 0);
}

/** @type {(a: string, b: string) => number} */
const byText = (a, b) => Number(a > b) - Number(a < b);

/** @param {Row} row */
const unevenness = ({ group }) => (group.spread ? group.spread.max - group.spread.median : 0);

/** @type {{key: string, label: string, only?: string, compare: (a: Row, b: Row) => number}[]} */
const ALL_ORDERS = [
  { key: "count", label: "Most goroutines", compare: (a, b) => b.count - a.count },
  { key: "wait", label: "Longest wait", compare: (a, b) => (b.wait?.[0] ?? 0) - (a.wait?.[0] ?? 0) },
  { key: "depth", label: "Deepest stack", compare: (a, b) => b.group.frames.length - a.group.frames.length },
  { key: "name", label: "Name", compare: (a, b) => byText(a.group.name, b.group.name) },
  { key: "state", label: "State", compare: (a, b) => byText(a.group.state, b.group.state) },
  { key: "growth", label: "Most growth", only: "diff", compare: (a, b) => changeOf(b.group) - changeOf(a.group) },
  { key: "uneven", label: "Most uneven", only: "fleet", compare: (a, b) => unevenness(b) - unevenness(a) },
];
const ORDERS = ALL_ORDERS.filter(({ only }) => only === undefined || only === page.command);

/**
 * @param {number} part
 * @param {Place} place
 * @param {Term[]} terms
 */
function listedRows(part, place, terms) {
  let rows = scopedRows(part, place);
  if (place.idle === "hide") rows = rows.filter(({ group }) => !isIdle(part, group));
  rows = rows.filter(({ group }) => matchesAll(group, terms));
  rows.sort(ORDERS.find(({ key }) => key === place.sort)?.compare ?? reportOrder(part, place));
  // A number may be a goroutine or a line, and the goroutine is likelier meant.
  /** @param {Row} row */
  const hasWantedId = ({ group }) => Number(idsMatched(group, terms).length > 0);
  if (terms.some(({ id }) => id !== null)) rows.sort((a, b) => hasWantedId(b) - hasWantedId(a));
  return rows;
}
