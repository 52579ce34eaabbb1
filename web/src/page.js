// Takes the files, has a worker make their report, and shows that.

/** @typedef {{read: number} | {report: Blob} | {failure: string}} Answer */

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const progress = /** @type {HTMLProgressElement} */ (byId("progress"));
const save = /** @type {HTMLAnchorElement} */ (byId("save"));
const picker = /** @type {HTMLInputElement} */ (byId("files"));
const script = URL.createObjectURL(new Blob([byId("worker").textContent ?? ""], { type: "text/javascript" }));

/** @type {Worker | undefined} */
let worker;

/** @param {string} text @param {boolean} [hasFailed] */
function showStart(text, hasFailed = false) {
  document.querySelector("iframe")?.remove();
  URL.revokeObjectURL(save.href);
  byId("start").hidden = false;
  byId("bar").hidden = progress.hidden = true;
  byId("status").textContent = text;
  byId("status").classList.toggle("failed", hasFailed);
}

/** @param {Blob} report */
function showReport(report) {
  const frame = document.createElement("iframe");
  frame.title = "The report";
  frame.src = save.href = URL.createObjectURL(report);
  frame.addEventListener("load", () => frame.focus());
  byId("start").hidden = true;
  byId("bar").hidden = false;
  document.body.append(frame);
}

/** @param {File[]} files */
function judge(files) {
  if (files.length === 0) return;
  const total = files.reduce((sum, file) => sum + file.size, 0);
  showStart("Reading…");
  Object.assign(progress, { hidden: false, max: total || 1, value: 0 });
  worker?.terminate();
  // A new one each time, since WebAssembly never gives memory back.
  const own = (worker = new Worker(script));
  own.onerror = (event) => showStart(`This browser could not run gdump: ${event.message}`, true);
  own.onmessage = (/** @type {MessageEvent<Answer>} */ { data }) => {
    if ("read" in data) {
      progress.value = data.read;
      if (data.read >= total) byId("status").textContent = "Judging…";
      return;
    }
    own.terminate();
    if ("report" in data) showReport(data.report);
    else showStart(data.failure, true);
  };
  own.postMessage({ files, module: byId("module").textContent });
}

/** @param {DataTransfer | null} given */
function take(given) {
  const text = given?.getData("text/plain");
  if (given?.files.length) judge([...given.files]);
  else if (text) judge([new File([text], "pasted text")]);
}

document.addEventListener("dragover", (event) => {
  event.preventDefault();
  document.body.classList.add("dragging");
});
document.addEventListener("dragleave", () => document.body.classList.remove("dragging"));
document.addEventListener("drop", (event) => {
  event.preventDefault();
  document.body.classList.remove("dragging");
  take(event.dataTransfer);
});
document.addEventListener("paste", (event) => take(event.clipboardData));
picker.addEventListener("change", () => {
  judge([...(picker.files ?? [])]);
  picker.value = "";
});
byId("again").addEventListener("click", () => showStart(""));
