// How the goroutines are accounted for, and the suspects among them.

/** @type {{account: Account, total: keyof Accounts, label: string, tone: string}[]} */
const ACCOUNTS = [
  { account: "in-finding", total: "in_finding", label: "in a finding", tone: "faulty" },
  { account: "unexplained", total: "unexplained", label: "unexplained", tone: "suspect" },
  { account: "working", total: "working", label: "working", tone: "healthy" },
  { account: "idle", total: "idle", label: "idle", tone: "unknown" },
];

/**
 * How many of a group's goroutines have an account. Of a suspect, some may have woken lately.
 * @param {Part} part
 * @param {Group} group
 * @param {Account} account
 */
function countWithAccount(part, group, account) {
  if (group.account !== "unexplained") return group.account === account ? group.count : 0;
  const suspect = part.suspects.find((it) => it.group === group.id);
  const unexplained = Math.min(suspect?.count ?? group.count, group.count);
  if (account === "unexplained") return unexplained;
  return account === "working" ? group.count - unexplained : 0;
}

/** @param {number} index */
function suspectsCard(index) {
  const { suspects } = page.parts[index];
  if (suspects.length === 0) return null;
  const list = paged("suspects", el("ul", "bullets suspects"), suspects, 4, (suspect) => {
    const frame = suspect.look_at === null ? null : frameTable[suspect.look_at];
    const link = groupLink(index, { account: "unexplained", group: suspect.group }, "", suspect.description);
    const group = groupById(index, suspect.group);
    const hasTwin = suspects.some((it) => it !== suspect && it.description === suspect.description);
    const place = frame && el("p", "name", placeView(frame.place));
    return el("li", "", link, place, hasTwin && group && distinctionView(index, group));
  });
  return el("div", "card wide", el("h3", "", "Suspects, likeliest first"), list);
}

/** @param {number} index */
function accountsView(index) {
  const { accounts, groups, hidden } = page.parts[index];
  if (!accounts) return null;
  const present = ACCOUNTS.filter(({ total }) => accounts[total] > 0);
  const bars = present.map(({ account, total, label, tone }) => {
    return { label, value: accounts[total], tone, place: { account } };
  });
  if (bars.length === 0) return null;
  const hasIdleInNote = groups.some(({ id, account }) => account === "idle" && mentionsIn(index).has(id));
  const hints = [
    accounts.unexplained > 0
      ? "Unexplained goroutines are parked in the middle of something, and nothing says why."
      : "Every goroutine is accounted for.",
    hasIdleInNote && "A note about a fixed cost leaves its goroutines idle.",
    hidden > 0 && OF_WHOLE_DUMP,
  ];
  const cards = el("div", "cards", barCard(index, "What they do", bars), suspectsCard(index));
  return section("accounts", "Goroutines", hints.filter(Boolean).join(" "), cards);
}
