// Places in the page as URL fragments: `#group=ID`, `#finding=2`, `#stacks=2`, `#to=flame`.
// With several dumps or programs, `in=3` says which.

/**
 * @param {number} part
 * @param {Record<string, string>} place
 */
function fragment(part, place) {
  const where = page.parts.length > 1 ? { in: String(part + 1), ...place } : place;
  return `#${new URLSearchParams(where)}`;
}

function currentPlace() {
  const place = new URLSearchParams(location.hash.slice(1));
  const part = Number(place.get("in")) - 1;
  return { part: page.parts[part] ? part : firstPart, place };
}

/**
 * A link to a group, or plain text if the page does not have it.
 * @param {number} part
 * @param {string | null} id
 * @param {string} className
 * @param {Child[]} children
 */
function groupLink(part, id, className, ...children) {
  if (id === null) return el("span", className, children);
  return groupById(part, id)
    ? el("a", { class: className, href: fragment(part, { group: id }) }, children)
    : el("span", { class: className, title: "Its stack is not in this report" }, children);
}

/**
 * The dumps or programs to choose from.
 * @param {number} current
 */
function partPicker(current) {
  if (page.parts.length < 2) return null;
  const list = el("nav", { class: "picker", "aria-label": page.answer ? "Programs" : "Dumps" });
  return paged(list, page.parts, Math.max(12, current + 1), (part, index) => {
    const health =
      part.answer?.health ??
      HEALTHS.find((health) => part.processes.some((process) => process.health === health));
    return el(
      "a",
      { href: fragment(index, {}), class: health ?? "", "aria-current": index === current },
      el("strong", { title: part.name }, part.name),
      el("span", "muted", `${health} · ${part.detail}`),
    );
  });
}

/** @type {Health[]} Worst first. */
const HEALTHS = ["faulty", "suspect", "unknown", "healthy"];
