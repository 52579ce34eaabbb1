// Building elements. Text only ever enters the page as text nodes and attribute values.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | null | ((event: any) => void)>} Attributes */

/**
 * Spells out control characters and the marks that reorder text, which would hide or mislead.
 * @param {string} text
 */
function visible(text) {
  return text.replace(
    /[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g,
    (mark) => `\\u{${mark.charCodeAt(0).toString(16)}}`,
  );
}

/**
 * @template {Element} E
 * @param {E} node
 * @param {(Child | Child[])[]} children
 */
function append(node, ...children) {
  for (const child of children.flat()) {
    if (child) node.append(typeof child === "string" ? visible(child) : child);
  }
  return node;
}

/**
 * @param {Element} node
 * @param {(Child | Child[])[]} children
 */
function replace(node, ...children) {
  node.replaceChildren();
  append(node, ...children);
}

/**
 * @template {Element} E
 * @param {E} node
 * @param {string | Attributes} attributes A string is the class.
 */
function configure(node, attributes) {
  const all = typeof attributes === "string" ? { class: attributes || null } : attributes;
  for (const [name, value] of Object.entries(all)) {
    if (typeof value === "function") node.addEventListener(name.slice("on".length), value);
    else if (value !== null && value !== false) node.setAttribute(name, visible(String(value)));
  }
  return node;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
function el(tag, attributes = "", ...children) {
  return append(configure(document.createElement(tag), attributes), ...children);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
function svg(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  return append(configure(node, attributes), ...children);
}

/**
 * @param {string} label
 * @param {() => void} onclick
 */
function button(label, onclick, className = "") {
  return el("button", { type: "button", class: className, onclick }, label);
}

/**
 * A part of the page that the navigation bar leads to.
 * @param {string} id
 * @param {string} title
 * @param {string} hint
 * @param {(Child | Child[])[]} children
 */
function section(id, title, hint, ...children) {
  const heading = el("div", "heading", el("h2", "", title), el("p", "muted", hint));
  return el("section", { id, tabindex: -1, "aria-label": title }, heading, ...children);
}

/**
 * A disclosure whose content is built when it is first opened.
 * @param {string} className
 * @param {Child[]} summary
 * @param {() => Child | Child[]} content
 */
function lazyDetails(className, summary, content, open = false) {
  const details = el("details", { class: className, open }, el("summary", "", summary));
  if (open) return append(details, content());
  details.addEventListener("toggle", () => append(details, content()), { once: true });
  return details;
}

/**
 * Draws the first items, and more on request, so that a long list costs what a short one does.
 * @template T
 * @param {HTMLElement} list
 * @param {T[]} items
 * @param {number} first
 * @param {(item: T, index: number) => HTMLElement} draw
 */
function paged(list, items, first, draw) {
  const STEP = 100;
  let shown = 0;
  const more = button("", () => focusWithin(show(STEP)[0]), "more");
  const holder = el(list instanceof HTMLUListElement ? "li" : "div", "more-holder", more);
  /** @param {number} count */
  function show(count) {
    const rows = items.slice(shown, shown + count).map((item, at) => draw(item, shown + at));
    shown += rows.length;
    const left = items.length - shown;
    more.textContent = left > STEP ? `Show ${STEP} more of ${number(left)}` : `Show ${left} more`;
    holder.remove();
    append(list, rows, left > 0 && holder);
    return rows;
  }
  show(items.length === first + 1 ? first + 1 : first);
  return list;
}

/** @param {HTMLElement} node */
function focusWithin(node) {
  const target = /** @type {HTMLElement | null} */ (node.querySelector("summary, a, button"));
  if (!target && node.tabIndex < 0) node.tabIndex = -1;
  (target ?? node).focus({ preventScroll: true });
}

/**
 * @param {number} share From 0 to 1.
 * @param {string} className Sets the colour.
 */
function meter(share, className) {
  const fill = el("span", share > 0 ? className : "empty");
  fill.style.width = `${100 * share}%`;
  return el("span", { class: "meter", "aria-hidden": "true" }, fill);
}
