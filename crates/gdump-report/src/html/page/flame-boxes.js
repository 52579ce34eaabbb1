// The boxes of the flame graph, worked out as they are needed.
//
// A box's path is its root and the index of each box on the way down, as in `all.0.2`. A bundle
// has a range instead: `all.0.3-17`. Paths do not depend on the width of the window.

/**
 * @typedef {object} FlameBox
 * @property {string} label
 * @property {string} full
 * @property {string} origin
 * @property {string} path
 * @property {number} count
 * @property {{group: Group, next: number}[]} stacks Each with the index of its next frame inwards.
 * @property {FlameBox | null} parent
 * @property {FlameBox[]} [children]
 */

/** @param {FlameBox} box */
function flameChildren(box) {
  if (box.children) return box.children;
  const { ownOnly } = flameOptions(box.path);
  /** @type {Map<number, FlameBox>} */
  const byFunction = new Map();
  for (const stack of box.stacks) {
    const { group } = stack;
    let { next } = stack;
    const frameAt = () => frameTable[group.frames[next]];
    const isSkipped = () =>
      (ownOnly && group.origins[next] !== "a") ||
      frameAt().full === "runtime.goexit" ||
      frameAt().full === box.full;
    while (next >= 0 && isSkipped()) next--;
    if (next < 0) continue;
    const { fn, full, short: label } = frameAt();
    const origin = group.origins[next] ?? "l";
    const child = byFunction.get(fn) ?? { label, full, origin, path: "", count: 0, stacks: [], parent: box };
    byFunction.set(fn, child);
    child.count += group.count;
    child.stacks.push({ group, next: next - 1 });
  }
  box.children = [...byFunction.values()].sort((a, b) => b.count - a.count);
  for (const [index, child] of box.children.entries()) child.path = `${box.path}.${index}`;
  return box.children;
}

/**
 * @param {FlameBox} parent
 * @param {number} from
 * @param {number} to The index of the last child in it.
 * @returns {FlameBox}
 */
function bundleOf(parent, from, to) {
  const children = flameChildren(parent).slice(from, to + 1);
  if (children.length === 1) return children[0];
  const label = counted(children.length, "function");
  const [count, stacks] = [sum(children, (box) => box.count), children.flatMap((box) => box.stacks)];
  const path = `${parent.path}.${from}-${to}`;
  return { label, full: label, origin: "bundle", path, count, stacks, parent, children };
}

/**
 * @param {boolean} ownOnly
 * @param {boolean} hidesIdle
 */
function flameRootPath(ownOnly, hidesIdle) {
  return `${ownOnly ? "own" : "all"}${hidesIdle ? "-busy" : ""}`;
}

/** @param {string} path */
function flameOptions(path) {
  return { ownOnly: path.startsWith("own"), hidesIdle: /^\w+-busy/.test(path) };
}

/** @type {Map<string, FlameBox>} */
const flameRoots = new Map();

/**
 * @param {number} part
 * @param {string} anyPath Of any box under the root.
 * @returns {FlameBox}
 */
function flameRoot(part, anyPath) {
  const { ownOnly, hidesIdle } = flameOptions(anyPath);
  const path = flameRootPath(ownOnly, hidesIdle);
  const known = flameRoots.get(`${part} ${path}`);
  if (known) return known;
  const stacks = page.parts[part].groups
    .filter((group) => group.count > 0 && !(hidesIdle && isIdle(part, group)))
    .filter((group) => !ownOnly || group.origins.includes("a"))
    .map((group) => ({ group, next: group.frames.length - 1 }));
  const count = sum(stacks, ({ group }) => group.count);
  const root = { label: "all", full: "all", origin: "root", path, count, stacks, parent: null };
  flameRoots.set(`${part} ${path}`, root);
  return root;
}

/**
 * @param {number} part
 * @param {string} path
 */
function flameBoxAt(part, path) {
  let box = flameRoot(part, path);
  for (const step of path.split(".").slice(1)) {
    const [from, to = from] = step.split("-").map(Number);
    const children = flameChildren(box);
    if (!children[from] || !children[to] || from > to) return null;
    box = bundleOf(box, from, to);
  }
  return box;
}

/**
 * The box under another root that has the same stacks, or else the nearest that has its callers'.
 * @param {FlameBox} root
 * @param {FlameBox} old
 * @returns {FlameBox}
 */
function counterpartOf(root, old) {
  if (!old.parent) return root;
  const reached = new Map(old.stacks.map(({ group, next }) => [group, next]));
  /** @param {FlameBox} box */
  const leadsThere = ({ stacks }) => stacks.some(({ group, next }) => next >= (reached.get(group) ?? Infinity));
  if (!leadsThere(root)) return counterpartOf(root, old.parent);
  for (let box = root; ; ) {
    const children = flameChildren(box);
    const [from, to] = [children.findIndex(leadsThere), children.findLastIndex(leadsThere)];
    if (from < 0) return box;
    if (old.origin === "bundle" && from < to) return bundleOf(box, from, to);
    box = children[from];
  }
}
