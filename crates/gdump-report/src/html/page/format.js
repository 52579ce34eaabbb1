// Numbers and times, worded as in the text report.

const NUMBERS = new Intl.NumberFormat("en-US", { maximumFractionDigits: 1 });

/** @param {number} value */
function number(value) {
  return NUMBERS.format(value);
}

/** @param {number} value */
function signed(value) {
  return value < 0 ? `−${number(-value)}` : `${value > 0 ? "+" : ""}${number(value)}`;
}

/** @param {number} count */
function counted(count, one = "goroutine", many = `${one}s`) {
  return `${number(count)} ${count === 1 ? one : many}`;
}

/**
 * A round number of minutes in its largest unit.
 * @param {number} minutes
 */
function roundDuration(minutes) {
  if (minutes % 1440 === 0) return `${minutes / 1440}d`;
  return minutes % 60 === 0 ? `${minutes / 60}h` : `${minutes}m`;
}

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => number} measure
 */
function sum(items, measure) {
  return items.reduce((total, item) => total + measure(item), 0);
}

/**
 * At least 1, as it is for scaling.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => number} measure
 */
function largest(items, measure) {
  return items.reduce((most, item) => Math.max(most, measure(item)), 1);
}

/**
 * @template Key, T
 * @param {Map<Key, T[]>} lists
 * @param {Key} key
 * @param {T} item
 */
function addTo(lists, key, item) {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}
