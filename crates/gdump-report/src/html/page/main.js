// Puts the page together for the view in its address, and follows links.

let drawnPart = -1;

/** The same address and the same folds always give the same elements. */
function drawPage() {
  const part = partOf(currentPlace());
  const picker = partPicker(part);
  const hint = "What follows is of the one chosen.";
  const [verdict, findings] = [verdictView(part), findingsView(answerFor(part))];
  const flame = flameView(part);
  const stacks = stacksView(part);
  replace(
    byId("main"),
    page.answer
      ? [verdict, findings, picker && section("programs", "Programs", hint, picker)]
      : [picker, verdict, findings],
    [racesView(part), accountsView(part), growthView(part), processesView(part)],
    [flame?.view, overviewView(part), treeView(part), stacks],
  );
  flame?.draw();

  const links = [...byId("main").querySelectorAll("section")].map(({ id, ariaLabel }) =>
    el("a", { href: fragment(part, { to: id }) }, ariaLabel),
  );
  replace(byId("nav"), links);
  byId("find").hidden = !stacks;
  document.title = visible(`${answerFor(part).headline} · gdump ${page.command}`);
  drawnPart = part;
}

/**
 * The element that an address points at.
 * @param {Place} place
 */
function targetOf(place) {
  if (place.finding !== undefined) return document.getElementById(`finding-${place.finding}`);
  if (place.branch !== undefined) return document.getElementById(`branch-${place.branch}`);
  if (place.to !== undefined) return document.getElementById(place.to);
  // A link to another dump carries the order along, and still means the top of the page.
  if (LIST_KEYS.some((key) => key !== "sort" && key in place)) return document.getElementById("stacks");
  return place.zoom === undefined ? null : document.getElementById("flame");
}

/** @param {HTMLElement} target */
function goTo(target) {
  // First, because scrolling leaves no room for the top bar while that has the focus.
  if (target instanceof HTMLDetailsElement) focusWithin(target);
  else target.focus({ preventScroll: true });
  target.scrollIntoView({ block: target.matches(".branch") ? "center" : "start" });
}

/** Shows a view that has not been seen before. */
function visit() {
  const place = currentPlace();
  const part = partOf(place);
  const isAnotherPart = drawnPart >= 0 && part !== drawnPart;
  if (isAnotherPart) {
    // The list of parts is the same for every part, and so are a fleet's findings.
    const shared = page.answer ? /^(parts|finding)/ : /^parts/;
    folds = new Map([...folds].filter(([key]) => shared.test(key)));
  }
  const finding = nth(answerFor(part).findings, place.finding);
  const branch = nth(forestOf(part).branches, place.branch);
  if (finding) unfoldFinding(finding);
  if (branch) unfoldBranch(part, branch);

  const spot = currentSpot();
  drawPage();
  returnTo(spot);
  const target = targetOf(place);
  const chosen = document.querySelector(".picker [aria-current]");
  if (target) goTo(target);
  else if (isAnotherPart && chosen instanceof HTMLElement) chosen.focus();
}

/** @param {Spot | undefined} spot */
function arrive(spot) {
  if (spot) {
    folds = new Map(spot.folds);
    drawPage();
    returnTo(spot);
    return;
  }
  visit();
  // Whoever sent the address was looking at the group, which may be far down the list.
  const { open, to } = currentPlace();
  const group = document.querySelector(".group[open]");
  if (open && to === "stacks" && group instanceof HTMLElement) {
    group.scrollIntoView({ block: "nearest" });
    focusWithin(group);
  }
}

/** @param {MouseEvent} event */
function followLink(event) {
  const link = event.target instanceof Element ? event.target.closest("a") : null;
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  // Not every browser focuses a link that is clicked, and Back returns to the focus.
  link.focus({ preventScroll: true });
  const wanted = parsePlace(link.hash);
  pushPlace(placeAfterLink(currentPlace(), wanted));
  if (SCOPE_KEYS.some((key) => key in wanted)) folds.delete("groups");
  visit();
}

function startSearch() {
  const search = document.getElementById("search");
  if (!(search instanceof HTMLInputElement)) return;
  // A step of its own, so that Back returns to what was being read.
  if (byId("stacks").getBoundingClientRect().top > innerHeight) {
    pushPlace({ ...withoutTarget(currentPlace()), to: "stacks" });
  }
  goTo(byId("stacks"));
  search.focus();
  search.select();
}

addEventListener("click", followLink);
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target === document.getElementById("search")) return;
  event.preventDefault();
  startSearch();
});
byId("find").addEventListener("click", startSearch);
byId("theme").addEventListener("click", switchTheme);
replace(byId("footer"), `gdump ${page.version} · This file is self-contained and makes no request.`);
restoreTheme();
watchHistory(arrive);
