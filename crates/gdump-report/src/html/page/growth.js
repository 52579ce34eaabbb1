// Counts over a series of dumps.

const GROWTH = { height: 250, left: 56, right: 36, top: 22, bottom: 28, bands: 6 };

/** @typedef {{counts: number[], tone: string}} Series */

/**
 * Where each dump stands, from 0 to 1: by time if all have one, or else evenly.
 * @param {Sample[]} samples
 */
function timeline(samples) {
  const times = samples.map((sample) => sample.seconds ?? NaN);
  const isTimed = times.every((time, at) => (at === 0 ? time === 0 : time > times[at - 1]));
  const steps = isTimed ? times : samples.map((_, at) => at);
  return steps.map((step) => step / (steps[steps.length - 1] || 1));
}

/**
 * @param {Sample[]} samples
 * @param {Series[]} lines The total, then parts of it.
 * @param {number} width
 */
function growthChart(samples, lines, width) {
  const { height, left, right, top, bottom } = GROWTH;
  const most = largest(lines, ({ counts }) => largest(counts, (count) => count));
  const magnitude = 10 ** Math.max(0, Math.floor(Math.log10(most / 5)));
  const step = magnitude * ([1, 2, 5].find((size) => size * magnitude * 5 >= most) ?? 10);
  const ticks = Math.ceil(most / step);
  const xs = timeline(samples).map((share) => left + share * (width - left - right));
  /** @param {number} count */
  const y = (count) => height - bottom - (count / (ticks * step)) * (height - top - bottom);

  const grid = Array.from({ length: ticks + 1 }, (_, tick) => tick * step).flatMap((count) => [
    svg("line", { class: "grid", x1: left, x2: width - right, y1: y(count), y2: y(count) }),
    svg("text", { x: left - 10, y: y(count) + 4, "text-anchor": "end" }, number(count)),
  ]);
  let labelled = -Infinity;
  const axis = samples.flatMap(({ time, restarted }, at) => {
    const x = xs[at];
    const hasRoom = x - labelled >= 64;
    if (hasRoom) labelled = x;
    const label = time?.match(/\d\d:\d\d:\d\d/)?.[0] ?? `dump ${samples[at].number ?? at + 1}`;
    return [
      hasRoom && svg("text", { x, y: height - 8, "text-anchor": "middle" }, label),
      restarted && svg("line", { class: "restart", x1: x, x2: x, y1: top, y2: y(0) }),
      restarted && svg("text", { x, y: top - 8, "text-anchor": "middle" }, "restart"),
    ];
  });
  // Stacked, because the stacks of one leak grow alike and their lines would coincide.
  const [total, ...movers] = lines;
  let floor = samples.map(() => 0);
  const bands = movers.map(({ counts, tone }) => {
    const below = floor;
    floor = counts.map((count, at) => below[at] + count);
    const edges = [floor, below].map((edge) => edge.map((count, at) => `${xs[at]},${y(count)}`));
    const points = [...edges[0], ...edges[1].reverse()].join(" ");
    return svg("polygon", { class: `band ${tone}`, points });
  });
  // A line across a restart would join two processes.
  const path = total.counts.map((n, at) => `${at && !samples[at].restarted ? "L" : "M"}${xs[at]} ${y(n)}`);
  const dots = total.counts.map((count, at) => {
    const title = svg("title", {}, `${samples[at].source}: ${counted(count)}`);
    return svg("circle", { cx: xs[at], cy: y(count), r: samples.length > 40 ? 1.5 : 3.5 }, title);
  });
  const line = svg("g", { class: `series ${total.tone}` }, svg("path", { d: path.join("") }), dots);
  const label = `Goroutines in each dump: ${samples.map((one) => one.goroutines).join(", ")}`;
  const attributes = { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label };
  return svg("svg", attributes, grid, bands, axis, line);
}

/** @param {number[]} counts */
function sparkline(counts) {
  const most = largest(counts, (count) => count);
  const points = counts.map((n, at) => `${1 + (46 * at) / (counts.length - 1 || 1)},${15 - (14 * n) / most}`);
  const attributes = { class: "spark", viewBox: "0 0 48 16", "aria-hidden": "true" };
  return svg("svg", attributes, svg("polyline", { points: points.join(" ") }));
}

/** @param {number} index */
function growthView(index) {
  const { samples, groups } = page.parts[index];
  if (samples.length === 0) return null;
  const movers = groups
    .filter((group) => changeOf(group) !== 0)
    .sort((a, b) => Math.abs(changeOf(b)) - Math.abs(changeOf(a)))
    .slice(0, GROWTH.bands);
  const totals = samples.map((sample) => sample.goroutines);
  const lines = [
    { counts: totals, tone: "series-all" },
    ...movers.map((group, at) => ({ counts: group.history?.counts ?? [], tone: `series-${at}` })),
  ];

  const chart = el("div", "chart");
  new ResizeObserver(() => {
    if (chart.clientWidth > 0) replace(chart, growthChart(samples, lines, chart.clientWidth));
  }).observe(chart);

  const legend = lines.map(({ counts, tone }, at) => {
    const [first, last] = [counts[0], counts[counts.length - 1]];
    const group = movers[at - 1];
    const name = groupLink(index, { group: group?.id }, "name", group?.name ?? "all goroutines");
    return el(
      "li",
      `key ${tone}`,
      el("span", "label", name, group && distinctionView(index, group)),
      el("span", "muted", `${number(first)} → ${number(last)}`),
      el("b", "", signed(last - first)),
    );
  });
  const dumps = fold("dumps", "aside", [`The ${counted(samples.length, "dump")}`], () =>
    paged("samples", el("ul", "bullets"), samples, 20, ({ source, time, goroutines, restarted }, at) => {
      const name = `${samples[at].number ?? at + 1}. ${source}`;
      const facts = [name, time, counted(goroutines), restarted && "restarted"];
      return el("li", "", facts.filter(Boolean).join(" · "));
    }),
  );
  const card = el("div", "card", el("div", "growth", chart, el("ul", "", legend)), dumps);
  return section("growth", "Growth", "The line is the total; the bands are the stacks that changed most.", card);
}
