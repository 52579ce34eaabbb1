// Runs gdump off the page's thread. It follows the script that wasm-bindgen writes.

const CHUNK_BYTES = 1 << 20;
const ADVICE = "Give it the text that Go printed, or a log with that. Unpack any archive but gzip first.";

/** @type {{file: File, offset: number}[]} */
let inputs = [];
let read = 0;

/** WebAssembly calls this. @param {number} index */
function nextChunk(index) {
  const input = inputs[index];
  const chunk = new FileReaderSync().readAsArrayBuffer(input.file.slice(input.offset, input.offset + CHUNK_BYTES));
  input.offset += chunk.byteLength;
  read += chunk.byteLength;
  postMessage({ read });
  return new Uint8Array(chunk);
}

onmessage = async (/** @type {MessageEvent<{files: File[], module: string}>} */ { data }) => {
  try {
    const packed = new Blob([Uint8Array.from(atob(data.module), (letter) => letter.charCodeAt(0))]);
    const module = await new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
    wasm_bindgen.initSync({ module });
    inputs = data.files.map((file) => ({ file, offset: 0 }));
    const report = wasm_bindgen.summarize(data.files.map((file) => file.name));
    postMessage({ report: new Blob([report], { type: "text/html" }) });
  } catch (error) {
    const other = `That could not be read (${error}). A folder, or a very large file, needs the gdump command.`;
    postMessage({ failure: typeof error === "string" ? `${error}\n\n${ADVICE}` : other });
  }
};
