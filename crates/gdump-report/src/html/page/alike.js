// What tells groups of one name apart.

/**
 * The program's own line, or else the library object.
 * @param {Group} group
 */
function whereabouts(group) {
  const own = group.frames[group.origins.indexOf("a")];
  if (own === undefined) return group.thing ?? "";
  return frameTable[own].short === group.name ? lineOf(own) : `under ${frameTable[own].short} ${lineOf(own)}`;
}

/**
 * `loyalty.go:43`.
 * @param {number} frame
 */
function lineOf(frame) {
  const { place } = frameTable[frame];
  return place.slice(place.lastIndexOf("/") + 1);
}

/** @type {Map<string, number[]>} The frames by how they read. */
const framesByReading = new Map();

/**
 * With the whole path if another package has the same function at the same line, as generated code does.
 * @param {number} frame
 */
function distinctLineOf(frame) {
  /** @param {number} index */
  const reading = (index) => `${frameTable[index].short} ${lineOf(index)}`;
  if (framesByReading.size === 0) frameTable.forEach((_, index) => addTo(framesByReading, reading(index), index));
  return framesByReading.get(reading(frame))?.length === 1 ? lineOf(frame) : frameTable[frame].place;
}

/**
 * A group's frames, the most telling first, and then its creator as a negative number.
 * @param {Group} group
 */
function marksOf({ frames, origins, creator }) {
  // An outer frame says what a goroutine is for, and the inner ones follow from that.
  const marks = [..."als"].flatMap((origin) => frames.filter((_, at) => origins[at] === origin).reverse());
  return [...new Set(creator === undefined ? marks : [...marks, ~creator])];
}

/**
 * Sorts groups by their keys, once for each list, since thousands may be alike.
 * @template Key
 * @param {(group: Group) => Key[]} keysOf
 * @returns {(groups: Group[], key: Key) => Group[]} Gives those that have a key.
 */
function indexBy(keysOf) {
  /** @type {WeakMap<Group[], Map<Key, Group[]>>} */
  const indexes = new WeakMap();
  return (groups, wanted) => {
    let index = indexes.get(groups);
    if (!index) {
      index = new Map();
      indexes.set(groups, index);
      for (const group of groups) for (const key of keysOf(group)) addTo(index, key, group);
    }
    return index.get(wanted) ?? [];
  };
}

const withName = indexBy((group) => [group.name]);
const withWhereabouts = indexBy((group) => [whereabouts(group)]);
const withMark = indexBy(marksOf);

/**
 * A group's whereabouts, and the rarest of its frames until no other group would read the same.
 * @param {number} part
 * @param {Group} group
 */
function distinction(part, group) {
  const where = whereabouts(group);
  const [marks, pieces] = [marksOf(group), [where]];
  let alike = withWhereabouts(withName(page.parts[part].groups, group.name), where);
  while (alike.length > 1) {
    const sharing = marks.map((mark) => withMark(alike, mark).length);
    const mark = marks[sharing.indexOf(Math.min(alike.length - 1, ...sharing))];
    if (mark === undefined) break;
    if (mark < 0) pieces.push(`created by ${frameTable[~mark].short} ${distinctLineOf(~mark)}`);
    else if (frameTable[mark].short === group.name) pieces.push(distinctLineOf(mark));
    else pieces.push(`via ${frameTable[mark].short} ${distinctLineOf(mark)}`);
    alike = withMark(alike, mark);
  }
  // As in a recursion, the others have all of its frames.
  if (alike.some(({ frames }) => frames.length !== group.frames.length)) {
    pieces.push(counted(group.frames.length, "frame"));
  }
  return pieces.filter(Boolean).join(" · ");
}

/**
 * For lists that give only names, where another group has the same.
 * @param {number} part
 * @param {Group} group
 */
function distinctionView(part, group) {
  const text = withName(page.parts[part].groups, group.name).length > 1 && distinction(part, group);
  return text && el("span", "distinction muted", text);
}
