// Links to groups, and to the dumps or programs of the report.

/** @type {Health[]} Worst first. */
const HEALTHS = ["faulty", "suspect", "unknown", "healthy"];

/**
 * A link to a group, or plain text if the page does not have it.
 * @param {number} part
 * @param {Place} place Has the group, and whatever says which of its goroutines are meant.
 * @param {string} className
 * @param {Child[]} children
 */
function groupLink(part, place, className, ...children) {
  if (place.group === undefined) return el("span", className, children);
  return groupById(part, place.group)
    ? el("a", { class: className, href: fragment(part, place) }, children)
    : el("span", { class: className, title: "Its stack is not in this report" }, children);
}

/** @param {Part} part */
function healthOf(part) {
  const worst = HEALTHS.find((health) => part.processes.some((process) => process.health === health));
  return part.answer?.health ?? worst ?? "unknown";
}

/**
 * @param {string} label
 * @param {number[]} indexes
 * @param {number} current
 */
function partList(label, indexes, current) {
  const list = el("nav", { class: "picker", "aria-label": label });
  reveal(`parts ${label}`, [indexes.indexOf(current)]);
  return paged(`parts ${label}`, list, indexes, 12, (index) => {
    const part = page.parts[index];
    const health = healthOf(part);
    return el(
      "a",
      { href: fragment(index, {}), class: health, "aria-current": index === current },
      el("strong", { title: part.name }, part.name),
      el("span", "muted", part.aside && health === "unknown" ? part.detail : `${health} · ${part.detail}`),
    );
  });
}

/**
 * The dumps or programs to choose from. What was logged beside them is folded unless it matters.
 * @param {number} current
 */
function partPicker(current) {
  if (page.parts.length < 2) return null;
  const indexes = [...page.parts.keys()];
  const dumps = indexes.filter((index) => !page.parts[index].aside);
  const asides = indexes.filter((index) => page.parts[index].aside);
  const matters = asides.some((index) => index === current || healthOf(page.parts[index]) !== "unknown");
  const summary = `The input also has ${counted(asides.length, "logged stack")}`;
  return el(
    "div",
    "parts",
    partList(page.answer ? "Programs" : "Dumps", dumps, current),
    asides.length > 0 && fold("asides", "aside", [summary], () => partList("Logged stacks", asides, current), matters),
  );
}
