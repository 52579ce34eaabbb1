// The creation tree. A branch is drawn when it is opened.

/** A branch starts open if it holds this share of all goroutines and is not too deep. */
const TREE = { openShare: 0.2, openDepth: 4, siblings: 6 };

/** @typedef {TreeNode & {children: Branch[]}} Branch */

/** @param {TreeNode[]} nodes Parents first. */
function nest(nodes) {
  /** @type {Branch[][]} */
  const levels = [[]];
  for (const node of nodes) {
    const branch = { ...node, children: [] };
    levels[node.depth]?.push(branch);
    levels[node.depth + 1] = branch.children;
  }
  return levels[0];
}

/** @param {number} index */
function treeView(index) {
  const { tree } = page.parts[index];
  if (tree.length === 0) return null;
  const roots = nest(tree);
  const total = sum(roots, (root) => root.total);

  /** @type {(branches: Branch[], first: number) => HTMLElement} */
  const listOf = (branches, first) => paged(el("ul"), branches, first, branchView);

  /** @param {Branch} branch */
  function branchView(branch) {
    const { name, group, state, count, children } = branch;
    const known = group === null ? undefined : groupById(index, group);
    const item = el("li", branch.inferred ? "inferred" : "");
    const toggle = button("", () => setOpen(item.children.length === 1), "toggle");
    toggle.ariaLabel = `Goroutines started by ${name}`;
    /** @param {boolean} open */
    function setOpen(open) {
      toggle.ariaExpanded = String(open);
      if (open) item.append(listOf(children, TREE.siblings));
      else item.children[1]?.remove();
    }
    const label = el(
      "span",
      "label",
      count > 1 && el("b", "", `${number(count)} ×`),
      groupLink(index, group, "name", name),
      state !== null && stateBadge({ state, class: known?.class ?? "unknown" }),
      group === null && el("span", "muted", "parent exited or unknown"),
      branch.inferred && el("span", "tag guess", "inferred"),
    );
    const size = [meter(branch.total / total, "plain"), el("b", "", number(branch.total))];
    item.append(el("div", "branch", children.length ? toggle : el("span"), label, size));
    if (children.length > 0) {
      setOpen(branch.depth < TREE.openDepth && branch.total >= total * TREE.openShare);
    }
    return item;
  }

  const caveat = tree.some((node) => node.inferred)
    ? " This dump has no parent ids, so links are inferred from creation sites."
    : "";
  const hint = `Who started whom. Bars count descendants too.${caveat}`;
  return section("tree", "Creation tree", hint, el("div", "card tree", listOf(roots, 10)));
}
