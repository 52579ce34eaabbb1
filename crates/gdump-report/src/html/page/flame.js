// The flame graph. Only boxes wide enough to see are worked out and drawn.

const FLAME = { rowHeight: 22, rows: 64, visibleRows: 20, narrowest: 8, bundle: 36, digit: 9, name: 40 };

/**
 * @typedef {object} FlameBox
 * @property {string} label
 * @property {string} full
 * @property {string} origin
 * @property {number} count
 * @property {{group: Group, next: number}[]} stacks Each with the index of its next frame inwards.
 * @property {FlameBox | null} parent
 * @property {FlameBox[]} [children]
 */

/**
 * @param {FlameBox} box
 * @param {boolean} ownOnly
 */
function flameChildren(box, ownOnly) {
  if (box.children) return box.children;
  /** @type {Map<number, FlameBox>} */
  const byFunction = new Map();
  for (let { group, next } of box.stacks) {
    const frameAt = () => frameTable[group.frames[next]];
    const isSkipped = () =>
      (ownOnly && group.origins[next] !== "a") ||
      frameAt().full === "runtime.goexit" ||
      frameAt().full === box.full;
    while (next >= 0 && isSkipped()) next--;
    if (next < 0) continue;
    const { fn, full, short: label } = frameAt();
    const origin = group.origins[next] ?? "l";
    const child = byFunction.get(fn) ?? { label, full, origin, count: 0, stacks: [], parent: box };
    byFunction.set(fn, child);
    child.count += group.count;
    child.stacks.push({ group, next: next - 1 });
  }
  return (box.children = [...byFunction.values()].sort((a, b) => b.count - a.count));
}

/**
 * Packs boxes that are too narrow into bundles, so that zooming reaches every one of them.
 * @param {FlameBox[]} boxes Widest first.
 * @param {FlameBox} parent
 * @param {number} scale Pixels for each goroutine.
 */
function bundleNarrow(boxes, parent, scale) {
  /** @type {FlameBox[][]} */
  const packs = [];
  let room = 0;
  for (const box of boxes) {
    if (room <= 0) {
      packs.push([]);
      room = box.count * scale < FLAME.narrowest ? FLAME.bundle : 0;
    }
    packs[packs.length - 1].push(box);
    room -= box.count * scale;
  }
  return packs.map((children) => {
    if (children.length === 1) return children[0];
    const label = counted(children.length, "function");
    const [count, stacks] = [sum(children, (box) => box.count), children.flatMap((box) => box.stacks)];
    return { label, full: label, origin: "bundle", count, stacks, parent, children };
  });
}

/**
 * @param {Part} part
 * @param {(label: string, groups: Group[]) => void} list Shows groups in the list of stacks.
 */
function flameView(part, list) {
  if (!part.groups.some((group) => group.count > 0)) return null;
  const canvas = el("div", { class: "flame", role: "group", onkeydown: move });
  const trail = el("div", "trail");
  const status = el("p", "status muted");
  const ownOnly = el("input", { type: "checkbox", onchange: reset });
  const hideIdle = el("input", { type: "checkbox", onchange: reset });
  /** @type {FlameBox} */
  let root;
  /** @type {FlameBox} */
  let zoomed;
  /** @type {{node: HTMLElement, left: number, right: number}[][]} */
  let rows = [];
  let drawnWidth = 0;
  // The first drawing comes before the canvas is in the page.
  const likelyWidth = (document.querySelector("main")?.clientWidth ?? 0) - 80;

  function reset() {
    const stacks = part.groups
      .filter((group) => group.count > 0 && !(hideIdle.checked && group.idle))
      .filter((group) => !ownOnly.checked || group.origins.includes("a"))
      .map((group) => ({ group, next: group.frames.length - 1 }));
    const count = sum(stacks, ({ group }) => group.count);
    zoomed = root = { label: "all", full: "all", origin: "root", count, stacks, parent: null };
    draw();
  }

  /** @param {FlameBox} box */
  function zoom(box) {
    zoomed = box;
    draw();
    canvas.scrollTop = 0;
    rows[0][0].node.focus({ preventScroll: true });
  }

  /** @param {FlameBox} box */
  function describe(box) {
    return `${box.full} · ${counted(box.count)} · ${number((100 * box.count) / (root.count || 1))}%`;
  }

  /** @type {(box: FlameBox, depth: number, left: number, width: number) => void} */
  function place(box, depth, left, width) {
    const tell = () => replace(status, describe(box));
    // A count is shown whole or not at all, since a cut one reads as another number.
    const count = number(box.count);
    const spare = width - (count.length + 1) * FLAME.digit;
    const node = el(
      "button",
      {
        type: "button",
        class: `origin-${box.origin}`,
        tabindex: depth === 0 ? 0 : -1,
        title: describe(box),
        "aria-label": describe(box),
        onclick: () => zoom(depth === 0 ? (box.parent ?? box) : box),
        onmouseenter: tell,
        onfocus: tell,
      },
      spare >= 0 && el("b", "", count),
      spare >= FLAME.name && ` ${box.label}`,
    );
    node.style.left = `${(100 * left) / drawnWidth}%`;
    node.style.width = `${(100 * width) / drawnWidth}%`;
    node.style.top = `${depth * FLAME.rowHeight}px`;
    (rows[depth] ??= []).push({ node, left, right: left + width });

    const isClosed = depth > 0 && (box.origin === "bundle" || width < FLAME.narrowest);
    if (isClosed || depth + 1 >= FLAME.rows) return;
    const scale = width / box.count;
    for (const child of bundleNarrow(flameChildren(box, ownOnly.checked), box, scale)) {
      place(child, depth + 1, left, child.count * scale);
      left += child.count * scale;
    }
  }

  function draw() {
    // Never so narrow that a bundle could hold all of its parent.
    drawnWidth = Math.max(canvas.clientWidth || likelyWidth, 4 * FLAME.bundle);
    rows = [];
    place(zoomed, 0, 0, drawnWidth);
    replace(canvas, rows.flat().map(({ node }) => node));
    canvas.style.height = `${rows.length * FLAME.rowHeight}px`;
    const isDeep = rows.length > FLAME.visibleRows;
    canvas.style.maxHeight = `${(FLAME.visibleRows + 0.5) * FLAME.rowHeight}px`;
    replace(status, describe(zoomed), isDeep && " · scroll or zoom for deeper frames");

    const { parent, label, stacks } = zoomed;
    const groups = stacks.map(({ group }) => group);
    replace(
      trail,
      parent && [
        button("Reset zoom", () => zoom(root)),
        button(`Up to ${parent.label}`, () => zoom(parent)),
        button(`List ${counted(groups.length, "stack")}`, () => list(`Through ${label}`, groups)),
      ],
    );
  }

  /** @param {KeyboardEvent} event */
  function move(event) {
    const depth = rows.findIndex((row) => row.some(({ node }) => node === event.target));
    if (depth < 0 || event.altKey || event.metaKey) return;
    const at = rows[depth].findIndex(({ node }) => node === event.target);
    const { left, right } = rows[depth][at];
    /** @type {(row: number) => typeof rows[0][0] | undefined} */
    const overlap = (row) => rows[row]?.find((box) => box.right > left + 0.01 && box.left < right - 0.01);
    /** @type {Record<string, () => void>} */
    const actions = {
      ArrowLeft: () => rows[depth][at - 1]?.node.focus(),
      ArrowRight: () => rows[depth][at + 1]?.node.focus(),
      ArrowUp: () => overlap(depth - 1)?.node.focus(),
      ArrowDown: () => overlap(depth + 1)?.node.focus(),
      Escape: () => zoom(root),
    };
    if (!(event.key in actions)) return;
    event.preventDefault();
    actions[event.key]();
  }

  reset();
  // In the next frame, because drawing changes the size that is being observed.
  new ResizeObserver(() => {
    if (Math.abs(canvas.clientWidth - drawnWidth) > FLAME.bundle) requestAnimationFrame(draw);
  }).observe(canvas);

  const keys = { a: "application", l: "library", s: "standard library", bundle: "several small" };
  const legend = Object.entries(keys).map(([key, name]) => el("span", `key origin-${key}`, name));
  const toolbar = el(
    "div",
    "toolbar",
    el("label", "", ownOnly, "Application frames only"),
    el("label", "", hideIdle, "Hide idle"),
    el("span", "legend muted", legend),
  );
  const hint = "Callers on top; width is goroutines. Click or Enter zooms, arrows move, Esc resets.";
  return section("flame", "Flame graph", hint, el("div", "card", toolbar, trail, canvas, status));
}
