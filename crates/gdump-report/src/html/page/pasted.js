// Text that is pasted from a dump or a report, reduced to what the page knows of a stack.

/** `goroutine 7 gp=0xc0 m=nil [select, 5 minutes]:`, or its start. A label may hold a bracket. */
const HEADER = /(?:goroutines?\s+#?|#)(\d+)\b(?:\s+(?:gp|m|mp)=\S+)*(?:\s*\[(?:"(?:[^"\\]|\\.)*"|[^\]])*\]?)?/g;

/** What a dump prints beside functions, places and states, and what stands between ids. */
const NOISE = [
  /(?<=[\w\]])\([\da-fx{}?,._\s]*(?:\)|$)/g, // post(0xc000012340, {0x1?, ...})
  /\s*(?:\+|\b(?:fp|sp|pc)=)0x[\da-f]*/g, // main.go:43 +0x45 fp=0xc0
  /#\s+0x[\da-f]+|\b\d+ @(?: 0x[\da-f]+)+/g, // The program counters of a profile.
  /(?<=\bcreated by\s+\S+\s+)in goroutine \d+/g, // The parent, after its `go` statement.
  /\bcreated by\b/g,
  /\sin(?=\s+goroutine\s+\d)/g, // Anywhere else, that goroutine is meant.
  /, (?:\d+ minutes|locked to thread)/g,
  /\.\.\.\w+ frames elided\.\.\./g,
  /(?<=\d,?)\s+(?:and|or|…)(?=\s+(?:#?\d|goroutine))/g, // 391 and 104
  /(?<=(?:^|\s)[\d,]+),(?=\d)/g, // 391,104
];

/** `sync.(*Mutex).lockSlow(0xc000012340)`. Other functions may have a lock's address because they hold it. */
const LOCK_CALL = /(?<!\S)(?!-)\S*mutex\)\.(?:lockslow|r?lock)\((0x[\da-f]+)/g;

/**
 * @param {Part} part
 * @param {string} query In lower case.
 * @returns {string} With each header as `#7`.
 */
function withoutNoise(part, query) {
  const headers = query.match(HEADER)?.filter((header) => /^goroutine.*\]$/s.test(header)) ?? [];
  // Text before a header is a log's prefix, which every later line has too. A minus is the reader's.
  const before = headers.length > 0 ? query.slice(0, query.indexOf(headers[0])) : "";
  const hasPrefix = before.trim() !== "" && !/(?:^|\s)-$/.test(before);
  // No stack has the frames of several goroutines, so their ids stand for them.
  let text = headers.length > 1 || hasPrefix ? headers.join(" ") : query;
  // Beside an id a lock would only widen the search, as either is enough.
  const locks = headers.length > 0 ? [] : [...text.matchAll(LOCK_CALL)].map(([, lock]) => lock);
  const known = locks.filter((lock) => part.groups.some((group) => group.locks?.includes(lock)));
  for (const noise of NOISE) text = text.replace(noise, " ");
  return [...known, text.replace(HEADER, "#$1")].join(" ");
}

/**
 * A word without the punctuation of its sentence, as in `(loyalty.go:43),` or `0xc000012340?}`.
 * @param {string} word
 */
function withoutPunctuation(word) {
  const opened = word.replace(/^[([{]+(?!\*)/, "");
  return opened.replace(/[([{]/.test(opened) ? /[,:;?]+$/ : /[,:;?)\]}]+$/, "");
}
