// Things that unfold. What is unfolded is kept apart from the elements, so that Back can draw it again.

/** @type {Map<string, boolean | number[]>} By key: whether it is open, or which later items a list shows. */
let folds = new Map();

/**
 * @param {string} key
 * @param {boolean} atFirst
 */
function isUnfolded(key, atFirst) {
  return folds.has(key) ? folds.get(key) === true : atFirst;
}

/**
 * A disclosure whose content is built when it is first opened.
 * @param {string} className
 * @param {Child[]} summary
 * @param {() => Child | Child[]} content
 * @param {boolean} open
 * @param {(open: boolean) => void} onToggle
 */
function lazyDetails(className, summary, content, open, onToggle) {
  const details = el("details", { class: className, open }, el("summary", "", summary));
  if (open) append(details, content());
  details.addEventListener("toggle", () => {
    // One that is made open gets this event too.
    if (details.open === open || !details.isConnected) return;
    open = details.open;
    if (details.children.length === 1) append(details, content());
    onToggle(open);
  });
  return details;
}

/**
 * A disclosure that stays as the reader left it.
 * @param {string} key
 * @param {string} className
 * @param {Child[]} summary
 * @param {() => Child | Child[]} content
 */
function fold(key, className, summary, content, openAtFirst = false) {
  const open = isUnfolded(key, openAtFirst);
  return lazyDetails(className, summary, content, open, (now) => folds.set(key, now));
}

/**
 * Draws the first items, those that were asked for, and a button for each gap, so that a long list
 * costs what a short one does.
 * @template T
 * @param {string} key
 * @param {HTMLElement} list
 * @param {T[]} items
 * @param {number} first
 * @param {(item: T, index: number) => HTMLElement} draw
 */
function paged(key, list, items, first, draw) {
  const STEP = 100;
  /** @type {(from: number, to: number) => HTMLElement[]} */
  function stretch(from, to) {
    const revealed = new Set(revealedIn(key));
    const nodes = [];
    for (let at = from; at < to; ) {
      let end = at;
      while (end < to && end >= first && !revealed.has(end)) end++;
      // A button would take the room of a single item.
      nodes.push(end - at > 1 ? gap(at, end) : draw(items[at], at));
      at = Math.max(end, at + 1);
    }
    return nodes;
  }
  /** @type {(from: number, to: number) => HTMLElement} */
  function gap(from, to) {
    const left = to - from;
    const label = left > STEP ? `Show ${STEP} more of ${number(left)}` : `Show ${left} more`;
    const holder = el(list instanceof HTMLUListElement ? "li" : "div", "more-holder", button(label, showMore, "more"));
    function showMore() {
      reveal(key, Array.from({ length: Math.min(left, STEP) }, (_, at) => from + at));
      const nodes = stretch(from, to);
      holder.replaceWith(...nodes);
      focusWithin(nodes[0]);
    }
    return holder;
  }
  return append(list, stretch(0, items.length));
}

/** @param {string} key */
function revealedIn(key) {
  const indexes = folds.get(key);
  return Array.isArray(indexes) ? indexes : [];
}

/**
 * Has a paged list show some items when it is next drawn, without those before them.
 * @param {string} key
 * @param {number[]} indexes
 */
function reveal(key, indexes) {
  folds.set(key, [...new Set([...revealedIn(key), ...indexes])]);
}
