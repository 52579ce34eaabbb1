// Puts the page together, and follows the URL's fragment.

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {HTMLElement | null} target */
function goTo(target) {
  target?.scrollIntoView();
  target?.focus({ preventScroll: true });
  if (target instanceof HTMLDetailsElement) focusWithin(target);
}

/** A fleet's findings outlive a change of program, so that the open ones stay open. */
const sharedFindings = page.answer && findingsView(page.answer);

/** @param {number} part */
function drawPart(part) {
  const data = page.parts[part];
  const stacks = groupList(part);
  /** @type {(label: string, groups: Group[]) => void} */
  const list = (label, groups) => {
    stacks.narrow({ label, groups });
    goTo(stacks.view);
  };
  const picker = partPicker(part);
  const top = page.answer
    ? [verdictView(part), sharedFindings, picker && section("programs", "Programs", "What follows is of the one chosen.", picker)]
    : [picker, verdictView(part), findingsView(answerFor(part))];
  const pictures = [
    racesView(part),
    growthView(part),
    processesView(data),
    flameView(data, list),
    overviewView(data, list),
    treeView(part),
  ];
  replace(byId("main"), top, pictures, stacks.view);

  const links = [...byId("main").querySelectorAll("section")].map(({ id, ariaLabel }) =>
    el("a", { href: fragment(part, { to: id }) }, ariaLabel),
  );
  replace(byId("nav"), links);
  document.title = visible(`${answerFor(part).headline} · gdump ${page.command}`);
  return { part, stacks, list };
}

let drawn = drawPart(currentPlace().part);

function follow() {
  const { part, place } = currentPlace();
  if (part !== drawn.part) {
    const scrolled = scrollY;
    drawn = drawPart(part);
    scrollTo(0, scrolled);
    /** @type {HTMLElement | null} */ (document.querySelector(".picker [aria-current]"))?.focus({
      preventScroll: true,
    });
  }
  /** @param {string[]} ids */
  const listed = (ids) => ids.flatMap((id) => groupById(part, id) ?? []);
  const [group, stacks, finding, to] = ["group", "stacks", "finding", "to"].map((key) => place.get(key));
  const cited = answerFor(part).findings[Number(stacks) - 1];

  if (group) drawn.list(`Group ${group}`, listed([group]));
  else if (cited) drawn.list(`Finding ${stacks}`, listed(groupIdsOf(cited)));
  else drawn.stacks.narrow(null);
  if (answerFor(part).findings[Number(finding) - 1]) goTo(revealFinding(Number(finding)));
  if (to) goTo(document.getElementById(to));
}

addEventListener("hashchange", follow);
// A link to where the URL already points fires no hashchange.
addEventListener("click", ({ target }) => {
  if (target instanceof Element && target.closest("a")?.hash === location.hash) follow();
});
addEventListener("keydown", (event) => {
  const search = document.getElementById("search");
  if (event.key !== "/" || event.ctrlKey || event.metaKey || !search || event.target === search) return;
  event.preventDefault();
  goTo(drawn.stacks.view);
  search.focus();
});
byId("theme").addEventListener("click", () => {
  const { dataset } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  dataset.theme = (dataset.theme ?? system) === "dark" ? "light" : "dark";
});
replace(byId("footer"), `gdump ${page.version} · This file is self-contained and makes no request.`);
follow();
