// The flame graph. Only boxes wide enough to see are worked out and drawn.

const FLAME = { rowHeight: 22, rows: 64, visibleRows: 20, narrowest: 8, bundle: 36, digit: 9, name: 40 };

/**
 * Packs children that are too narrow into bundles, so that zooming reaches every one of them.
 * @param {FlameBox} box
 * @param {number} scale Pixels for each goroutine.
 */
function bundleNarrow(box, scale) {
  const children = flameChildren(box);
  if (children.length === 0) return [];
  // The children of a bundle are some of its parent's.
  const parent = children[0].parent ?? box;
  const offset = flameChildren(parent).indexOf(children[0]);
  /** @type {{from: number, to: number}[]} */
  const packs = [];
  let room = 0;
  for (const [index, child] of children.entries()) {
    if (room <= 0) {
      packs.push({ from: offset + index, to: 0 });
      room = child.count * scale < FLAME.narrowest ? FLAME.bundle : 0;
    }
    packs[packs.length - 1].to = offset + index;
    room -= child.count * scale;
  }
  return packs.map(({ from, to }) => bundleOf(parent, from, to));
}

/**
 * The graph is empty until `draw`, which needs it to be in the page.
 * @param {number} part
 */
function flameView(part) {
  if (!page.parts[part].groups.some((group) => group.count > 0)) return null;
  const canvas = el("div", { class: "flame", role: "group", onkeydown: move });
  const trail = el("div", "trail");
  const status = el("p", "status muted");
  const ownOnly = el("input", { type: "checkbox", onchange: changeRoot });
  const hideIdle = el("input", { id: "flame-idle", type: "checkbox", onchange: changeRoot });
  /** @type {FlameBox} */
  let root;
  /** @type {{node: HTMLElement, left: number, right: number}[][]} */
  let rows = [];
  let drawnWidth = 0;

  /** @param {string} path */
  function show(path) {
    pushPlace({ ...withoutTarget(currentPlace()), zoom: path === "all" ? undefined : path, to: "flame" });
    draw();
    canvas.scrollTop = 0;
  }

  function changeRoot() {
    const zoomed = flameBoxAt(part, currentPlace().zoom ?? "all") ?? root;
    show(counterpartOf(flameRoot(part, flameRootPath(ownOnly.checked, hideIdle.checked)), zoomed).path);
  }

  /** @param {FlameBox} box */
  function zoom(box) {
    show(box.path);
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
    for (const child of bundleNarrow(box, scale)) {
      place(child, depth + 1, left, child.count * scale);
      left += child.count * scale;
    }
  }

  function draw() {
    const path = currentPlace().zoom ?? "all";
    root = flameRoot(part, path);
    const zoomed = flameBoxAt(part, path) ?? root;
    ownOnly.checked = flameOptions(path).ownOnly;
    hideIdle.checked = flameOptions(path).hidesIdle;
    // Never so narrow that a bundle could hold all of its parent.
    drawnWidth = Math.max(canvas.offsetWidth, 4 * FLAME.bundle);
    rows = [];
    place(zoomed, 0, 0, drawnWidth);
    replace(canvas, rows.flat().map(({ node }) => node));
    canvas.style.height = `${rows.length * FLAME.rowHeight}px`;
    const isDeep = rows.length > FLAME.visibleRows;
    canvas.style.maxHeight = `${(FLAME.visibleRows + 0.5) * FLAME.rowHeight}px`;
    replace(status, describe(zoomed), isDeep && " · scroll or zoom for deeper frames");

    const { parent, stacks, count } = zoomed;
    const list = `List ${counted(stacks.length, "stack")}, with ${counted(count)}`;
    replace(
      trail,
      parent && [
        button("Reset zoom", () => zoom(root)),
        button(`Up to ${parent.label}`, () => zoom(parent)),
        el("a", { href: fragment(part, { through: zoomed.path }) }, list),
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

  // In the next frame, because drawing changes the size that is being observed.
  new ResizeObserver(() => {
    if (canvas.isConnected && Math.abs(canvas.offsetWidth - drawnWidth) > FLAME.bundle) requestAnimationFrame(draw);
  }).observe(canvas);

  const keys = { a: "application", l: "library", s: "standard library", bundle: "several small" };
  const legend = Object.entries(keys).map(([key, name]) => el("span", `key origin-${key}`, name));
  const toolbar = el(
    "div",
    "toolbar",
    el("label", "", ownOnly, "Application frames only"),
    knowsIdle(part) && el("label", "", hideIdle, "Hide idle"),
    el("span", "legend muted", legend),
  );
  const hint = "Callers on top; width is goroutines. Click or Enter zooms, arrows move, Esc resets.";
  return { view: section("flame", "Flame graph", hint, el("div", "card", toolbar, trail, canvas, status)), draw };
}
