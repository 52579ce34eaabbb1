//! What the page's worker calls: the same library as the command, compiled to WebAssembly.

use std::io::{self, Cursor, Read};

use gdump::{Analyzer, Contents, Reader, View, Warning};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// The next bytes of the file with this index, or none at its end.
    #[wasm_bindgen(js_name = nextChunk)]
    fn next_chunk(file: usize) -> Vec<u8>;
}

struct File {
    index: usize,
    chunk: Cursor<Vec<u8>>,
}

impl Read for File {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.chunk.position() == self.chunk.get_ref().len() as u64 {
            self.chunk = Cursor::new(next_chunk(self.index));
        }
        self.chunk.read(buffer)
    }
}

/// The page that `gdump summarize --format html` writes of these files, or why there is none.
#[wasm_bindgen]
pub fn summarize(names: Vec<String>) -> Result<String, String> {
    let analyzer = Analyzer::new();
    let mut reader = Reader::new().threads(1).keep_lines(analyzer.log_phrases());
    let (mut contents, mut misses) = (Contents::default(), Vec::new());
    for (index, name) in names.iter().enumerate() {
        match reader.read(name, File { index, chunk: Cursor::default() }) {
            Ok(read) => contents.append(read),
            Err(error) => misses.push((name, error.to_string())),
        }
    }
    if misses.len() == names.len() {
        let lines = misses.iter().map(|(name, cause)| format!("{name}: {cause}"));
        return Err(Vec::from_iter(lines).join("\n"));
    }
    contents
        .warnings
        .extend(misses.into_iter().map(|(name, cause)| Warning::unreadable(name, cause)));
    let (mut view, mut page) = (View::default(), Vec::new());
    view.tree = true;
    gdump_report::html::summary(&analyzer.report(contents, &view), &mut page)
        .map_err(|it| it.to_string())?;
    String::from_utf8(page).map_err(|it| it.to_string())
}
