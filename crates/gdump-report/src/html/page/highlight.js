// Showing what a search has matched.

/** @param {Term[]} terms */
function soughtWords(terms) {
  return terms.flatMap(({ text, excludes }) => (text === null || excludes ? [] : [text]));
}

/**
 * Marks the words in an element, also where one spans several of its text nodes.
 * @param {Element} element
 * @param {RegExp} pattern
 */
function markWithin(element, pattern) {
  /** @type {{node: Text, start: number}[]} */
  const pieces = [];
  let text = "";
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = /** @type {Text} */ (walker.currentNode);
    pieces.push({ node, start: text.length });
    text += node.data;
  }
  // From the end, so that splitting a node leaves the earlier offsets right.
  for (const match of [...text.matchAll(pattern)].reverse()) {
    for (const { node, start } of pieces) {
      const from = Math.max(match.index - start, 0);
      const to = Math.min(match.index + match[0].length - start, node.length);
      if (from >= to) continue;
      const range = new Range();
      range.setStart(node, from);
      range.setEnd(node, to);
      range.surroundContents(el("mark"));
    }
  }
}

/**
 * @template {Element} E
 * @param {E} root
 * @param {Term[]} terms
 */
function highlight(root, terms) {
  const words = soughtWords(terms).sort((a, b) => b.length - a.length);
  if (words.length === 0) return root;
  const pattern = new RegExp(words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|"), "gi");
  for (const element of root.querySelectorAll(".name, .state, .function, .place, .searched")) {
    // A function is shown without its import path, unless the match is there.
    const full = element.getAttribute("title");
    if (full && full.search(pattern) >= 0 && (element.textContent ?? "").search(pattern) < 0) {
      element.lastChild?.replaceWith(full);
    }
    markWithin(element, pattern);
  }
  return root;
}

/**
 * What a group has matched by, where its closed row would not show that.
 * @param {Group} group
 * @param {Term[]} terms
 * @param {string} shown The text of the row.
 */
function matchesView(group, terms, shown) {
  /** @type {Set<string>} */
  const texts = new Set();
  for (const term of terms) {
    const word = term.text;
    if (word === null || term.excludes || term.idHits.has(group) || shown.toLowerCase().includes(word)) continue;
    const frame = frameTable[frameWith(group, term) ?? -1];
    const candidates = frame ? [frame.short, frame.place, frame.full] : [factWith(group, term) ?? ""];
    const found = candidates.find((text) => text.toLowerCase().includes(word));
    if (found) texts.add(found);
  }
  const ids = idsMatched(group, terms).map((id) => el("span", "", "goroutine ", el("mark", "", id)));
  const matches = [...ids, ...[...texts].map((text) => el("span", "searched", text))];
  return matches.length > 0 && el("span", "matches muted", matches);
}
