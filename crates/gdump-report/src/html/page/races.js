// Data races: the two accesses side by side.

/**
 * @param {Access} access
 * @param {number} index
 */
function accessView(access, index) {
  const who = access.goroutine === null ? "the main goroutine" : `goroutine ${access.goroutine}`;
  const what = `${index > 0 ? "earlier " : ""}${access.operation}`;
  return el(
    "div",
    "access",
    el("p", "", el("b", "", what), ` at ${access.address} by ${who}`),
    stackView({ frames: access.frames, origins: "a" }),
    access.created_at.length > 0 && [
      el("h3", "", "Goroutine created at"),
      stackView({ frames: access.created_at }),
    ],
  );
}

/** @param {Part} part */
function racesView({ races }) {
  if (races.length === 0) return null;
  const list = paged(el("div", "findings"), races, 10, (race, index) => {
    const sides = race.accesses.map(
      ({ operation, frames }) => `${operation} in ${frameTable[frames[0]]?.short ?? "unknown code"}`,
    );
    const summary = [
      el("span", "title", sides.join(" against ")),
      el("span", "reach muted", `${counted(race.count, "report")} · ${race.place}`),
    ];
    const body = () => el("div", "finding-body", race.accesses.map(accessView));
    return lazyDetails("finding race error", summary, body, index < 5);
  });
  return section("races", "Races", "The goroutine numbers are the race detector's own.", list);
}
