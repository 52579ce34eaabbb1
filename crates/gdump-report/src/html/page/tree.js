// The creation tree. A branch is drawn when it is opened.

/** A branch starts open if it holds this share of all goroutines and is not too deep. */
const TREE = { openShare: 0.2, openDepth: 4, siblings: 6 };

/** @typedef {TreeNode & {ordinal: number, parent: Branch | null, children: Branch[]}} Branch */

/** @typedef {{roots: Branch[], branches: Branch[], byGroup: Map<string | null, Branch>}} Forest */

/** @type {Forest[]} */
const forests = [];

/** @param {number} part */
function forestOf(part) {
  if (forests[part]) return forests[part];
  /** @type {Forest} */
  const forest = { roots: [], branches: [], byGroup: new Map() };
  /** @type {Branch[]} */
  const latestAt = [];
  for (const node of page.parts[part].tree) {
    const parent = latestAt[node.depth - 1] ?? null;
    const branch = { ...node, ordinal: forest.branches.length + 1, parent, children: [] };
    (parent?.children ?? forest.roots).push(branch);
    forest.branches.push(branch);
    forest.byGroup.set(node.group, branch);
    latestAt[node.depth] = branch;
  }
  forests[part] = forest;
  return forest;
}

/**
 * A node and its descendants.
 * @param {TreeNode[]} nodes Parents first.
 * @param {number} start
 */
function subtree(nodes, start) {
  if (!nodes[start]) return [];
  let end = start + 1;
  while (end < nodes.length && nodes[end].depth > nodes[start].depth) end++;
  return nodes.slice(start, end);
}

/** The tree keeps one parent for each stack, and does not know whether all of it share that. */
const COMMONEST_PARENT = "The commonest parent is that of the whole stack, among parents outside it.";

/**
 * Where a parent is now. That is seldom where it was when it started its children.
 * @param {number} part
 * @param {Branch} parent
 */
function parentPlace(part, { group: id, ordinal, name, state }) {
  const href = fragment(part, { branch: String(ordinal) });
  const link = el("a", { href, title: "Show in the creation tree" }, el("code", "", name));
  if (id === null) return ["exited or unknown, once in ", link];
  const group = knowsIdle(part) && groupById(part, id);
  if (group) return [isIdle(part, group) ? "now idle in " : "now in ", link];
  const doubt = [state, "this report does not say whether it is idle"].filter(Boolean).join("; ");
  return ["now in ", link, el("span", "muted", ` (${doubt})`)];
}

/**
 * A group's nearest ancestors, its parent first.
 * @param {number} part
 * @param {string} id
 * @param {number} most
 */
function ancestorsOf(part, id, most) {
  /** @type {{label: string, view: HTMLElement, isOnly: boolean}[]} */
  const ancestors = [];
  let child = forestOf(part).byGroup.get(id);
  while (child?.parent && ancestors.length < most) {
    const isOnly = child.single === true;
    const labels = isOnly ? ["Parent", "Its parent"] : ["Commonest parent", "Their commonest parent"];
    const guess = child.inferred && [" ", el("span", "tag guess", "inferred")];
    const view = el("span", { title: !isOnly && COMMONEST_PARENT }, parentPlace(part, child.parent), guess);
    ancestors.push({ label: labels[Math.min(ancestors.length, 1)], view, isOnly });
    child = child.parent;
  }
  return ancestors;
}

/**
 * Has a branch and its children in sight when the tree is next drawn.
 * @param {number} part
 * @param {Branch} target
 */
function unfoldBranch(part, target) {
  /** @type {Branch | null} */
  let branch = target;
  while (branch) {
    folds.set(`branch ${branch.ordinal}`, true);
    const siblings = branch.parent?.children ?? forestOf(part).roots;
    reveal(`children ${branch.parent?.ordinal ?? 0}`, [siblings.indexOf(branch)]);
    branch = branch.parent;
  }
}

/** @param {number} index */
function treeView(index) {
  const { tree, regrouped } = page.parts[index];
  if (tree.length === 0) return null;
  const { roots } = forestOf(index);
  const sought = nth(forestOf(index).branches, currentPlace().branch);
  const total = sum(roots, (root) => root.total);

  /** @type {(parent: number, branches: Branch[], first: number) => HTMLElement} */
  const listOf = (parent, branches, first) => paged(`children ${parent}`, el("ul"), branches, first, branchView);

  /** @param {Branch} branch */
  function branchView(branch) {
    const { name, group, state, count, children, ordinal } = branch;
    const mention = mentionsIn(index).get(group ?? "")?.[0];
    const known = group === null ? undefined : groupById(index, group);
    const item = el("li", branch.inferred ? "inferred" : "");
    const toggle = button("", flip, "toggle");
    toggle.ariaLabel = `Goroutines started by ${name}`;
    function flip() {
      const open = item.children.length === 1;
      folds.set(`branch ${ordinal}`, open);
      setOpen(open);
    }
    /** @param {boolean} open */
    function setOpen(open) {
      toggle.ariaExpanded = String(open);
      if (open) item.append(listOf(ordinal, children, TREE.siblings));
      else item.children[1]?.remove();
    }
    const label = el(
      "span",
      "label",
      count > 1 && el("b", "", `${number(count)} ×`),
      groupLink(index, { group: group ?? undefined }, "name", name),
      known && distinctionView(index, known),
      state !== null && stateBadge({ state, class: known?.class ?? "unknown" }),
      group === null && el("span", "muted", "parent exited or unknown"),
      mention && mentionTag(mention),
      branch.inferred && el("span", "tag guess", "inferred"),
    );
    const href = !regrouped && fragment(index, { under: String(ordinal) });
    const all = el(href ? "a" : "span", { class: "total", href, title: "With its descendants" }, number(branch.total));
    const attributes = { id: `branch-${ordinal}`, class: branch === sought ? "branch sought" : "branch", tabindex: -1 };
    const size = [meter(branch.total / total, "plain"), all];
    item.append(el("div", attributes, children.length ? toggle : el("span"), label, size));
    if (children.length > 0) {
      setOpen(isUnfolded(`branch ${ordinal}`, branch.depth < TREE.openDepth && branch.total >= total * TREE.openShare));
    }
    return item;
  }

  const caveat = tree.some((node) => node.inferred)
    ? " This dump has no parent ids, so links are inferred from creation sites."
    : "";
  const rule = "A stack stands under its commonest parent outside it.";
  const hint = `Who started whom, each by where it is now. ${rule} Bars count descendants too.${caveat}`;
  return section("tree", "Creation tree", hint, el("div", "card tree", listOf(0, roots, 10)));
}
