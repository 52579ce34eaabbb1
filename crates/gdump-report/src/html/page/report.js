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
 * The ids of a finding's groups, its causes first and its symptoms last.
 * @param {Finding} finding
 */
function groupIdsOf(finding) {
  return [...new Set([...finding.roots, ...finding.groups, ...finding.symptoms])];
}

/** @param {Group} group */
function changeOf(group) {
  const counts = group.history?.counts ?? [0];
  return counts[counts.length - 1] - counts[0];
}

/** @typedef {{number: number, finding: Finding, isCause: boolean}} Mention */

/** @type {Map<string, Mention[]>[]} */
const mentionCache = [];

/**
 * For each group of a part, the findings that name it, most important first.
 * @param {number} part
 */
function mentionsIn(part) {
  if (mentionCache[part]) return mentionCache[part];
  /** @type {Map<string, Mention[]>} */
  const mentions = new Map();
  answerFor(part).findings.forEach((finding, index) => {
    if (finding.part !== part) return;
    const causes = new Set(finding.roots);
    for (const id of groupIdsOf(finding)) addTo(mentions, id, { number: index + 1, finding, isCause: causes.has(id) });
  });
  mentionCache[part] = mentions;
  return mentions;
}

/**
 * Whether it can be told which groups are idle and in no finding.
 * @param {number} part
 */
function knowsIdle(part) {
  return !page.parts[part].regrouped;
}

/**
 * Leaked goroutines wait as idle ones do, so those of a finding never count.
 * @param {number} part
 * @param {Group} group
 */
function isIdle(part, group) {
  return group.account === "idle" && knowsIdle(part) && !mentionsIn(part).has(group.id);
}
