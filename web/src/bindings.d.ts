// What the script that wasm-bindgen writes gives to worker.js.
declare const wasm_bindgen: {
  initSync(options: { module: ArrayBuffer }): void;
  summarize(names: string[]): string;
};
