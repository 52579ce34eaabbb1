// Searching groups. Every word must occur, and no word that starts with `-`. Quotes join words.
// Of several ids or addresses one is enough, since each names goroutines of its own.

/**
 * @typedef {object} Term
 * @property {boolean} excludes
 * @property {string | null} text In lower case. `goroutine 391` has none, and means only the id.
 * @property {bigint | null} id
 * @property {boolean} isAddress
 * @property {boolean[]} frameHits Frames are shared, so each is tested once and not for every stack.
 * @property {Set<Group>} idHits
 */

/** An id, a phrase or a word. */
const TERM = /(-?)(?:["(]?#(\d+)\b[:,.)"]*|"([^"]*)"?|(\S+))/g;

/**
 * @param {Part} part
 * @param {string} query
 */
function parseQuery(part, query) {
  /** @type {Term[]} */
  const terms = [];
  for (const [, minus, goroutine, quoted, bare] of withoutNoise(part, query.toLowerCase()).matchAll(TERM)) {
    const word = bare === undefined ? null : withoutPunctuation(bare);
    const text = quoted?.trim() ?? word;
    if (text === "" || text === "-") continue;
    const digits = goroutine ?? (/^\d+$/.test(word ?? "") ? word : null);
    const id = digits === null ? null : BigInt(digits);
    // Line 43 is not line 430.
    const test = /\.\w+:\d+$/.test(text ?? "") ? "endsWith" : "includes";
    terms.push({
      excludes: minus === "-",
      text,
      id,
      isAddress: /^0x[\da-f]+$/.test(text ?? ""),
      frameHits: text === null ? [] : frameTexts().map((frame) => frame[test](text)),
      idHits: new Set(id === null ? [] : part.groups.filter((group) => holdsId(group, id))),
    });
  }
  return terms;
}

/** @type {string[] | undefined} */
let frameTextCache;

function frameTexts() {
  frameTextCache ??= frameTable.map((f) => `${f.full}\n${f.short}\n${f.place}`.toLowerCase());
  return frameTextCache;
}

/**
 * The innermost frame that has a term, or else the creator if that has.
 * @param {Group} group
 * @param {Term} term
 */
function frameWith({ frames, creator }, { frameHits }) {
  return frames.find((frame) => frameHits[frame]) ?? (frameHits[creator ?? -1] ? creator : undefined);
}

/**
 * The first of a group's other texts that has a term.
 * @param {Group} group
 * @param {Term} term
 */
function factWith(group, { text, isAddress }) {
  if (text === null) return undefined;
  const labels = group.labels?.map(([label]) => label) ?? [];
  const facts = [group.name, group.state, group.id, group.thing, ...labels, ...(isAddress ? (group.locks ?? []) : [])];
  return facts.find((it) => it?.toLowerCase().includes(text));
}

/**
 * @param {Group} group
 * @param {Term[]} terms
 */
function matchesAll(group, terms) {
  let [wantsOne, hasOne] = [false, false];
  for (const term of terms) {
    const occurs = term.idHits.has(group) || (frameWith(group, term) ?? factWith(group, term)) !== undefined;
    const isAlternative = !term.excludes && (term.id !== null || term.isAddress);
    if (!isAlternative && occurs === term.excludes) return false;
    wantsOne ||= isAlternative;
    hasOne ||= isAlternative && occurs;
  }
  return hasOne || !wantsOne;
}

/**
 * @param {Group} group
 * @param {Term[]} terms
 */
function idsMatched(group, terms) {
  return terms.filter((term) => !term.excludes && term.idHits.has(group)).map((term) => String(term.id));
}
