//! Finds the Go runtime in a process's memory, with no symbols.

mod layout;
mod module;
mod site;
mod symbols;
mod types;

use std::sync::Arc;

pub(crate) use self::layout::Layout;
pub(crate) use self::module::Module;
pub(crate) use self::site::{Call, Piece, Site};
pub(crate) use self::symbols::Symbols;
pub(crate) use self::types::Types;
use crate::Error;
use crate::memory::{Memory, word, words};
use crate::target::Target;

/// More variables than this are a table of the program's, or made up.
pub(crate) const MAX_SEGMENT_BYTES: u64 = 1 << 30;
/// No machine has the memory for more.
const MAX_GOROUTINES: u64 = 1 << 25;

#[derive(Debug)]
pub(crate) struct Runtime {
    pub module: Module,
    pub symbols: Symbols,
    pub types: Types,
    pub layout: Layout,
    /// By their numbers.
    pub wait_reasons: Vec<Arc<str>>,
    /// The address of the variable `allgs`.
    allgs: u64,
}

impl Runtime {
    pub fn find(target: &Target) -> Result<Self, Error> {
        let memory = &*target.memory;
        let module = Module::find(target)?;
        let symbols = Symbols::read(memory, &module, target.processor)
            .ok_or(Error::NotUnderstood("its table of functions"))?;
        let types = Types::read(memory, &module).ok_or(Error::NotUnderstood("its types"))?;
        let layout = Layout::of(&types).ok_or(Error::NotUnderstood("the fields of a goroutine"))?;
        let wait_reasons =
            wait_reasons(memory, &module).ok_or(Error::NotUnderstood("its wait reasons"))?;
        let allgs = find_allgs(memory, &module, &layout)
            .ok_or(Error::NotUnderstood("it has no goroutines yet"))?;
        Ok(Self { module, symbols, types, layout, wait_reasons, allgs })
    }

    /// The address of every `g`, dead or alive.
    pub fn goroutines(&self, memory: &dyn Memory) -> Option<Vec<u64>> {
        // The runtime may be making the slice larger, so only what is read the same twice holds.
        (0..100).find_map(|_| {
            let header = memory.array::<16>(self.allgs)?;
            let bytes = memory.bytes(
                word(&header, 0),
                word(&header, 8).checked_mul(8)?,
                8 * MAX_GOROUTINES,
            )?;
            (memory.word(self.allgs)? == word(&header, 0)).then(|| words(&bytes).collect())
        })
    }
}

/// It is the slice among the variables whose first element is the `g` of goroutine 1.
fn find_allgs(memory: &dyn Memory, module: &Module, layout: &Layout) -> Option<u64> {
    let variables: Vec<u64> = words(&module.bytes(memory, &module.bss)?).collect();
    let is_it = |slice: &[u64]| {
        let &[array, length, capacity] = slice else { return None };
        (array != 0 && length > 1 && length <= capacity && capacity <= MAX_GOROUTINES)
            .then_some(())?;
        let first = memory.word(array)?;
        let g = memory.bytes(first, layout.g.size as u64, u64::MAX)?;
        (word(&g, layout.g.id) == 1 && word(&g, layout.g.sched_g) == first).then_some(())
    };
    Some(module.bss.start + 8 * variables.windows(3).position(|it| is_it(it).is_some())? as u64)
}

/// The runtime's own array of strings, whose first is empty and whose second has never changed.
fn wait_reasons(memory: &dyn Memory, module: &Module) -> Option<Vec<Arc<str>>> {
    const SECOND: &str = "GC assist marking";
    const LONGEST: u64 = 64;
    let data = module.bytes(memory, &module.data)?;
    let is_second = |&at: &usize| {
        word(&data, at + 8) == SECOND.len() as u64
            && memory.string(&data[at..], LONGEST).is_some_and(|it| it == SECOND)
    };
    let second = (0..data.len()).step_by(8).find(is_second)?;
    let reasons =
        data[second..].chunks(16).take(u8::MAX.into()).map_while(|it| memory.string(it, LONGEST));
    let is_plain = |it: &String| {
        it.bytes().all(|byte| byte.is_ascii_alphanumeric() || b" .()".contains(&byte))
    };
    Some([String::new()].into_iter().chain(reasons.take_while(is_plain)).map(Arc::from).collect())
}
