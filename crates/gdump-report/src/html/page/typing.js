// Where one search ends and the next begins, since each is one step for Back.

/** After this many milliseconds, the reader has looked at what was found. */
const READING_TIME = 1500;

/**
 * A search ends when the reader leaves it, presses Enter or empties the field, or after a pause
 * adds a word or removes some of it. A typo that is corrected at once ends nothing.
 * @param {HTMLInputElement} field
 * @param {(text: string, isAnother: boolean) => void} onEdit
 */
function watchTyping(field, onEdit) {
  /** @type {{text: string, time: number} | null} Of the search being typed. */
  let last = null;
  /** What the search was before the latest deletions, unless it began with them. */
  let typed = "";
  field.addEventListener("blur", () => (last = null));
  field.addEventListener("keydown", ({ key }) => {
    if (key === "Enter") last = null;
  });
  field.addEventListener("beforeinput", () => {
    if (field.selectionStart !== field.selectionEnd) last = null;
  });
  field.addEventListener("input", (event) => {
    // The field's own button to clear it names no type.
    const isDeletion = !(event instanceof InputEvent && event.inputType.startsWith("insert"));
    const [text, time] = [field.value, Date.now()];
    const hasPaused = last !== null && time - last.time > READING_TIME;
    const isAnother = last === null || (hasPaused && (isDeletion || text.startsWith(`${last.text} `)));
    if (isAnother) typed = "";
    // Erased key by key, the search would leave only its first letter for Back.
    const isErased = text === "" && typed !== "";
    if (isErased) onEdit(typed, false);
    onEdit(text, isAnother || isErased);
    if (!isDeletion || isErased) typed = text;
    last = { text, time };
  });
}
