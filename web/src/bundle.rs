//! Writes the page with its scripts and its WebAssembly inside: `bundle MODULE.wasm PAGE.html`.

use std::error::Error;
use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::GzEncoder;
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, module, path] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: bundle MODULE.wasm PAGE.html".into());
    };
    let mut bindgen = Bindgen::new();
    bindgen
        .input_path(module)
        .no_modules(true)?
        .remove_name_section(true)
        .omit_default_module_path(true);
    let mut output = bindgen.generate_output()?;
    let mut packed = GzEncoder::new(Vec::new(), Compression::best());
    packed.write_all(&output.wasm_mut().emit_wasm())?;
    let page = include_str!("page.html")
        .replace("{{page}}", include_str!("page.js"))
        .replace("{{worker}}", &[output.js(), include_str!("worker.js")].join("\n"))
        .replace("{{module}}", &BASE64_STANDARD.encode(packed.finish()?));
    Ok(std::fs::write(path, page)?)
}
