// The embedded report, and look-ups in it.

/** @type {Page} */
const page = JSON.parse(document.getElementById("data")?.textContent ?? "");

const frameTable = page.symbols.frames.map(([fn, file, line]) => {
  const [full, short] = page.symbols.functions[fn];
  const path = file === null ? "" : page.symbols.files[file];
  return { fn, full, short, place: path && line !== null ? `${path}:${line}` : path };
});

/** @type {Map<string, Group>[]} */
const groupIndexes = [];

/**
 * Nothing if a filter hid the group.
 * @param {number} part
 * @param {string} id
 */
function groupById(part, id) {
  groupIndexes[part] ??= new Map(page.parts[part].groups.map((group) => [group.id, group]));
  return groupIndexes[part].get(id);
}

/** @param {number} part */
function answerFor(part) {
  return /** @type {Answer} */ (page.answer ?? page.parts[part].answer);
}

/**
 * The ids of a finding's groups, its causes first.
 * @param {Finding} finding
 */
function groupIdsOf(finding) {
  return [...new Set([...finding.roots, ...finding.groups])];
}

/** @param {Group} group */
function changeOf(group) {
  const counts = group.history?.counts ?? [0];
  return counts[counts.length - 1] - counts[0];
}

/** @typedef {{number: number, severity: string, isCause: boolean}} Mention */

/**
 * For each group of a part, the most important finding that names it.
 * @param {number} part
 */
function mentionsIn(part) {
  /** @type {Map<string, Mention>} */
  const mentions = new Map();
  answerFor(part).findings.forEach((finding, index) => {
    if (finding.part !== part) return;
    const causes = new Set(finding.roots);
    for (const id of groupIdsOf(finding).filter((id) => !mentions.has(id))) {
      mentions.set(id, { number: index + 1, severity: finding.severity, isCause: causes.has(id) });
    }
  });
  return mentions;
}

/** The part to open first: the one in the worst health. */
const firstPart = Math.max(
  0,
  ["faulty", "suspect"]
    .map((health) => page.parts.findIndex((part) => part.answer?.health === health))
    .find((index) => index >= 0) ??
    page.answer?.findings[0]?.part ??
    0,
);
