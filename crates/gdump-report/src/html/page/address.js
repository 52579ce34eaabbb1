// The view as the fragment of the page's address. Anyone can write one, so every value is only
// compared with the report or shown as text.

/**
 * @typedef {object} Place
 * @property {string} [in] The dump or program, from 1.
 * @property {string} [to] The section to show.
 * @property {string} [finding] The finding to show, from 1.
 * @property {string} [branch] The line of the creation tree to show.
 * @property {string} [zoom] The path of the flame graph's top box.
 * @property {string} [sort]
 * @property {string} [q] The search.
 * @property {string} [idle] `hide`.
 * @property {string} [open] The ids of the open groups, with dots between.
 * @property {string} [group] This and the rest narrow the list of stacks; see selection.js.
 * @property {string} [stacks]
 * @property {string} [process]
 * @property {string} [account]
 * @property {string} [state]
 * @property {string} [thing]
 * @property {string} [through]
 * @property {string} [under]
 */

const SCOPE_KEYS = /** @type {const} */ ([
  "process", "account", "stacks", "state", "thing", "through", "under", "group",
]);
const LIST_KEYS = /** @type {const} */ ([...SCOPE_KEYS, "q", "idle", "sort", "open"]);
const PLACE_KEYS = /** @type {const} */ (["in", ...LIST_KEYS, "zoom", "finding", "branch", "to"]);

/** @param {string} hash */
function parsePlace(hash) {
  const values = new URLSearchParams(hash.slice(1));
  /** @type {Place} */
  const place = {};
  for (const key of PLACE_KEYS) {
    const value = values.get(key);
    // No group is open if that list is empty. Any other empty value says nothing.
    if (value !== null && (value !== "" || key === "open")) place[key] = value;
  }
  // A plain anchor, such as `#stacks`, names a section.
  const anchor = /^#([\w-]+)(?:&|$)/.exec(hash);
  if (anchor) place.to ??= anchor[1];
  return place;
}

/** @param {Place} place */
function hashOf(place) {
  const values = new URLSearchParams();
  for (const key of PLACE_KEYS) {
    const value = place[key];
    if (value !== undefined) values.set(key, value);
  }
  return `#${values}`;
}

/**
 * The item that a number from 1 in the address names, if any.
 * @template T
 * @param {T[]} items
 * @param {string | undefined} ordinal
 * @returns {T | undefined}
 */
function nth(items, ordinal) {
  return items[Number(ordinal) - 1];
}

/** @param {Place} place */
function partOf(place) {
  return nth(page.parts, place.in) ? Number(place.in) - 1 : page.first_part;
}

/**
 * The target of a link.
 * @param {number} part
 * @param {Place} place
 */
function fragment(part, place) {
  return hashOf(page.parts.length > 1 ? { ...place, in: String(part + 1) } : place);
}

/**
 * The same view, looking at no particular spot.
 * @param {Place} place
 * @returns {Place}
 */
function withoutTarget(place) {
  return { ...place, finding: undefined, branch: undefined, to: undefined };
}

/**
 * Where a link leads from a view. One to some stacks drops the search and the filters, which
 * could hide what it has counted.
 * @param {Place} from
 * @param {Place} link
 * @returns {Place}
 */
function placeAfterLink(from, link) {
  if (partOf(from) !== partOf(link)) return { sort: from.sort, ...link };
  if (SCOPE_KEYS.some((key) => key in link)) return { sort: from.sort, zoom: from.zoom, ...link };
  return { ...withoutTarget(from), ...link };
}
