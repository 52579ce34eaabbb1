// The list of groups, with its search and filters.

/** So few groups are all open at first. */
const FEW_GROUPS = 3;

/**
 * The ids of the groups to draw open.
 * @param {Place} place
 * @param {Row[]} rows
 */
function openGroups(place, rows) {
  if (place.open !== undefined) return new Set(place.open.split(".").filter(Boolean));
  const isScoped = SCOPE_KEYS.some((key) => key in place);
  const count = rows.length <= FEW_GROUPS ? rows.length : Number(isScoped);
  return new Set(rows.slice(0, count).map(({ group }) => group.id));
}

/**
 * What to say of the goroutines and locks that were searched for and are not listed.
 * @param {number} part
 * @param {Term[]} terms
 * @param {Row[]} rows
 */
function absenceNotes(part, terms, rows) {
  const notes = [];
  for (const term of terms.filter(({ excludes }) => !excludes)) {
    const { id, idHits, text } = term;
    if (id !== null && !rows.some(({ group }) => idHits.has(group))) notes.push(whyAbsent(part, id));
    if (!term.isAddress || page.parts[part].groups.some((group) => factWith(group, term))) continue;
    if (page.command === "fleet") notes.push("A fleet's report holds no addresses. Summarize the one dump.");
    else notes.push(`This page lacks the address ${text}. It keeps only some of the locks that are waited for.`);
  }
  return [...new Set(notes)];
}

/** @param {number} index */
function stacksView(index) {
  const part = page.parts[index];
  if (part.groups.length + part.hidden === 0) return null;
  const search = el("input", {
    id: "search",
    type: "search",
    placeholder: "Function, file, state, id or a pasted line; -word excludes",
    "aria-label": "Search stacks",
    "aria-keyshortcuts": "/",
    spellcheck: "false",
    autocapitalize: "off",
  });
  const options = ORDERS.map(({ key, label }) => el("option", { value: key }, label));
  options.unshift(el("option", { value: "" }, "Report order"));
  const order = el("select", { id: "order", "aria-label": "Order" }, options);
  const hideIdle = el("input", { id: "hide-idle", type: "checkbox" });
  order.addEventListener("change", () => change({ sort: order.value || undefined }));
  hideIdle.addEventListener("change", () => change({ idle: hideIdle.checked ? "hide" : undefined }));
  const status = el("p", { class: "status muted", role: "status" });
  const list = el("div", "groups");
  /** @type {Set<string>} Also those that a filter hides for now. */
  let open = new Set();

  /**
   * @param {Place} changes
   * @param {(place: Place) => void} record
   */
  function change(changes, record = pushPlace) {
    const place = withoutTarget(currentPlace());
    record({ ...place, open: [...open].join(".") || place.open, ...changes, to: "stacks" });
    folds.delete("groups");
    draw();
  }

  // A search is one step for Back, however many keys it took. Nobody searches within one group.
  watchTyping(search, (text, isAnother) => {
    change({ q: text || undefined, group: undefined, open: undefined }, isAnother ? pushPlace : replacePlace);
  });

  /** @param {readonly (keyof Place)[]} keys */
  function drop(keys) {
    change(Object.fromEntries(keys.map((key) => [key, undefined])));
    hideIdle.checked = currentPlace().idle === "hide";
    byId("stacks").focus({ preventScroll: true });
  }

  /** @type {(id: string, isOpen: boolean) => void} */
  function recordOpen(id, isOpen) {
    if (isOpen) open.add(id);
    else open.delete(id);
    replacePlace({ ...withoutTarget(currentPlace()), open: [...open].join("."), to: "stacks" });
  }

  function draw() {
    const place = currentPlace();
    const terms = parseQuery(part, place.q ?? "");
    const rows = listedRows(index, place, terms);
    const scopes = scopesIn(index, place);
    const chips = scopes.map(({ key, label }) => button(`${label} ✕`, () => drop([key]), "scope"));
    const tally = [
      `${number(rows.length)} of ${counted(part.groups.length, "stack")}`,
      counted(goroutinesIn(rows)),
      part.hidden > 0 && `this report leaves out ${counted(part.hidden)}`,
      ...absenceNotes(index, terms, rows),
    ];
    replace(status, chips, el("span", "tally", tally.filter(Boolean).join(" · ")));

    const isNarrowed = scopes.length > 0 || place.idle === "hide";
    const widen = isNarrowed && button("Clear the filters", () => drop([...SCOPE_KEYS, "idle"]), "more");
    replace(list, rows.length === 0 && el("p", "nothing muted", "No stack matches. ", widen));
    open = openGroups(place, rows);
    reveal("groups", [...rows.keys()].filter((at) => open.has(rows[at].group.id)));
    paged("groups", list, rows, 40, (row) => {
      const { id } = row.group;
      return groupView(index, row, terms, open.has(id), (isOpen) => recordOpen(id, isOpen));
    });
  }

  const { q = "", sort, idle } = currentPlace();
  search.value = q;
  order.value = ORDERS.find(({ key }) => key === sort)?.key ?? "";
  hideIdle.checked = idle === "hide";
  draw();
  const idleLabel = el("label", { title: "The goroutines of findings always stay" }, hideIdle, "Hide idle");
  const toolbar = el("div", "toolbar", search, order, knowsIdle(index) && idleLabel);
  const hint = "Goroutines with the same stack, once each. Press / to search.";
  return section("stacks", "Stacks", hint, el("div", "card", toolbar, status, list));
}
