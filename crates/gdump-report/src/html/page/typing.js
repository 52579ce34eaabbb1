// Where one search ends and the next begins, since each is one step for Back.

/** After this many milliseconds, the reader has looked at what was found. */
const READING_TIME = 1500;

/**
 * A search ends when the reader leaves it, presses Enter, starts to remove some of it, or adds a
 * word after a pause.
 * @param {HTMLInputElement} field
 * @param {(isAnother: boolean) => void} onEdit
 */
function watchTyping(field, onEdit) {
  /** @type {{text: string, isDeletion: boolean, time: number} | null} Of the search being typed. */
  let last = null;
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
    const addsWordLater = last !== null && text.startsWith(`${last.text} `) && time - last.time > READING_TIME;
    onEdit(last === null || (isDeletion && !last.isDeletion) || addsWordLater);
    last = { text, isDeletion, time };
  });
}
