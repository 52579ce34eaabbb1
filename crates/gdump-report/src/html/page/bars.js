// Bar charts of states, waits and the things running.

/** @typedef {{label: string, value: number, tone: string, title?: string, pick?: () => void}} Bar */

/**
 * @param {string} title
 * @param {Bar[]} bars
 */
function barCard(title, bars) {
  if (bars.length === 0) return null;
  const most = largest(bars, (bar) => bar.value);
  const list = paged(el("div", "bars"), bars, 8, ({ label, value, tone, title, pick }) =>
    el(
      pick ? "button" : "div",
      { class: "bar", title: title ?? label, onclick: pick ?? null },
      el("span", "label", label),
      meter(value / most, tone),
      el("b", "", number(value)),
    ),
  );
  return el("div", "card", el("h3", "", title), list);
}

/**
 * @param {Group[]} groups
 * @param {(group: Group) => string | undefined} keyOf
 */
function groupsBy(groups, keyOf) {
  /** @type {Map<string, Group[]>} */
  const sets = new Map();
  for (const group of groups) {
    const key = keyOf(group);
    if (key !== undefined && !sets.get(key)?.push(group)) sets.set(key, [group]);
  }
  return sets;
}

/**
 * @param {Map<string, Group[]>} sets
 * @returns {[string, number][]} Largest first.
 */
function totalsOf(sets) {
  /** @type {[string, number][]} */
  const totals = [...sets].map(([key, groups]) => [key, sum(groups, (group) => group.count)]);
  return totals.filter(([, count]) => count > 0).sort((a, b) => b[1] - a[1]);
}

/**
 * @param {Part} part
 * @param {(label: string, groups: Group[]) => void} list
 */
function overviewView(part, list) {
  const byState = groupsBy(part.groups, (group) => group.state);
  const byThing = groupsBy(part.groups, (group) => group.thing);
  /** @type {(sets: Map<string, Group[]>, key: string) => (() => void) | undefined} */
  const picker = (sets, key) => (sets.has(key) ? () => list(key, sets.get(key) ?? []) : undefined);

  const states = (part.states.length ? part.states : totalsOf(byState)).map(([label, value]) => {
    const tone = `wait-${byState.get(label)?.[0].class ?? "unknown"}`;
    return { label, value, tone, pick: picker(byState, label) };
  });
  const waits = part.waits.map(({ from_minutes: from, count }, index) => {
    const next = part.waits[index + 1];
    const end = next && roundDuration(next.from_minutes);
    const range = end ? `${roundDuration(from)} to ${end}` : `${roundDuration(from)} or more`;
    return { label: from === 0 ? "under a minute" : range, value: count, tone: "plain" };
  });
  const things = [...part.things].sort((a, b) => b.count - a.count).map(({ name, count, goroutines }) => {
    const title = `${name}: ${number(count)}, with ${counted(goroutines)}`;
    return { label: name, value: count, title, tone: "plain", pick: picker(byThing, name) };
  });
  const thingGoroutines = totalsOf(byThing).map(([label, value]) => {
    return { label, value, tone: "plain", pick: picker(byThing, label) };
  });

  const cards = [
    barCard("States", states),
    barCard("Time waiting", waits),
    page.command === "summarize"
      ? barCard("Things running", things)
      : barCard("Goroutines of known things", thingGoroutines),
  ];
  if (!cards.some(Boolean)) return null;
  const hint = {
    summarize: part.hidden ? "Of the whole dump, before the filter." : "",
    diff: "Of the last dump.",
    fleet: "Of all the program's processes.",
  }[page.command];
  return section("overview", "Overview", hint, el("div", "cards", cards));
}
