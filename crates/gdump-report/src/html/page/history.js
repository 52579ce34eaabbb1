// The browser's history. The address holds the view, and each entry also has a spot in it.

/**
 * @typedef {object} Spot
 * @property {number} scroll
 * @property {number} flameScroll
 * @property {number[]} focus The index of each element among its siblings, from the body down.
 * @property {[string, boolean | number[]][]} folds
 */

/** @type {Map<number, Spot>} By entry. One that Back has left can no longer be written to. */
const spots = new Map();
let entryKey = 0;

/** The address as it should be, which the browser may have refused. */
let currentHash = location.hash;

function currentPlace() {
  return parsePlace(currentHash);
}

/**
 * @param {"pushState" | "replaceState"} method
 * @param {Spot} [spot]
 */
function writeEntry(method, spot) {
  try {
    history[method]({ key: entryKey, spot }, "", currentHash || undefined);
  } catch {
    // Browsers refuse in some frames, and after many changes in a row. The page works on without.
  }
}

/** @returns {Spot} */
function currentSpot() {
  const focus = [];
  let node = document.activeElement;
  while (node?.parentElement && node !== document.body) {
    focus.unshift([...node.parentElement.children].indexOf(node));
    node = node.parentElement;
  }
  const flameScroll = document.querySelector(".flame")?.scrollTop ?? 0;
  return { scroll: scrollY, flameScroll, focus, folds: [...folds] };
}

/** @param {Spot} spot Of a page that has been drawn with its folds. */
function returnTo(spot) {
  /** @type {Element | undefined} */
  let node = document.body;
  for (const index of spot.focus) node = node?.children[index];
  if (node instanceof HTMLElement) node.focus({ preventScroll: true });
  document.querySelector(".flame")?.scrollTo(0, spot.flameScroll);
  scrollTo(0, spot.scroll);
}

/** Keeps the spot in the entry itself, where it outlives a reload. */
function saveSpot() {
  const spot = currentSpot();
  spots.set(entryKey, spot);
  writeEntry("replaceState", spot);
}

/** @param {Place} place */
function pushPlace(place) {
  if (hashOf(place) === hashOf(currentPlace())) return;
  saveSpot();
  entryKey = Math.random();
  currentHash = hashOf(place);
  writeEntry("pushState");
}

/**
 * Changes the address without adding a step for Back.
 * @param {Place} place
 */
function replacePlace(place) {
  currentHash = hashOf(place);
  writeEntry("replaceState");
}

/**
 * @param {(spot: Spot | undefined) => void} arrive Draws the view in the address, now and whenever
 *   the browser moves. An address that is new has no spot.
 */
function watchHistory(arrive) {
  function enter() {
    /** @type {{key: number, spot?: Spot} | null} */
    const entry = history.state;
    entryKey = entry?.key ?? Math.random();
    currentHash = location.hash;
    if (!entry) writeEntry("replaceState");
    arrive(spots.get(entryKey) ?? entry?.spot);
  }
  history.scrollRestoration = "manual";
  addEventListener("popstate", () => {
    spots.set(entryKey, currentSpot());
    enter();
  });
  addEventListener("beforeunload", saveSpot);
  // Phones may drop a hidden page without unloading it.
  document.addEventListener("visibilitychange", () => {
    if (document.hidden) saveSpot();
  });
  enter();
}
