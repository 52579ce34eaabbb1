//! The binary's own descriptors of types, which name each field and give its offset.

use std::ops::Range;

use foldhash::HashMap;

use super::Module;
use super::symbols::varint;
use crate::memory::{Memory, byte, uint32, word};

// Where a descriptor has its flags, its kind, its name, and for a struct its fields.
const FLAGS: usize = 20;
const KIND: usize = 23;
const NAME: usize = 40;
const FIELDS: usize = 56;
const MAP: u8 = 21;
const STRUCT: u8 = 25;
/// The name is shared with the pointer type, and begins with a `*` that is not this type's.
const EXTRA_STAR: u8 = 2;

const MAX_FIELDS: u64 = 1024;
const MAX_NAME_BYTES: usize = 200;

/// The types of the runtime and of pprof, by name.
#[derive(Debug)]
pub(crate) struct Types {
    start: u64,
    structs: HashMap<String, Struct>,
    /// Whether pprof keeps labels in a map, as it did before Go 1.24.
    pub has_label_map: bool,
}

#[derive(Debug)]
pub(super) struct Struct {
    pub size: usize,
    fields: Vec<Field>,
}

#[derive(Debug)]
struct Field {
    name: String,
    offset: usize,
    size: usize,
}

impl Types {
    pub fn read(memory: &dyn Memory, module: &Module) -> Option<Self> {
        let (bytes, start) = (module.bytes(memory, &module.types)?, module.types.start);
        let at = |address: u64| bytes.get(usize::try_from(address.checked_sub(start)?).ok()?..);
        let mut types = Self { start, structs: HashMap::default(), has_label_map: false };
        for offset in (0..bytes.len()).step_by(8) {
            let descriptor = &bytes[offset..];
            let kind = byte(descriptor, KIND) & 0x1f;
            let name = Some(kind)
                .filter(|&it| it == STRUCT || it == MAP)
                .and_then(|_| name_in(bytes.get(uint32(descriptor, NAME) as usize..)?));
            types.has_label_map |= kind == MAP && name == Some("*pprof.labelMap");
            let Some(name) =
                name.and_then(|it| it.strip_prefix("*runtime.")).filter(|_| kind == STRUCT)
            else {
                continue;
            };
            let (list, count) =
                (at(word(descriptor, FIELDS)), word(descriptor, FIELDS + 8).min(MAX_FIELDS));
            let field = |entry: &[u8]| {
                let (name, size) =
                    (name_in(at(word(entry, 0))?)?.to_owned(), word(at(word(entry, 8))?, 0) as u32);
                Some(Field { name, offset: word(entry, 16) as u32 as usize, size: size as usize })
            };
            let fields: Option<Vec<Field>> =
                list.and_then(|it| it.chunks(24).take(count as usize).map(field).collect());
            // A program can have a package named `runtime` too, but hardly with more fields in such a type.
            if let Some(fields) = fields
                .filter(|new| types.structs.get(name).is_none_or(|it| it.fields.len() < new.len()))
            {
                types.structs.insert(
                    name.to_owned(),
                    Struct { size: word(descriptor, 0) as u32 as usize, fields },
                );
            }
        }
        // Before Go 1.19, the lowest bit of an offset said whether the field is embedded.
        if types.get("stack")?.offset("hi")? == 16 {
            types.structs.values_mut().flat_map(|it| &mut it.fields).for_each(|it| it.offset /= 2);
        }
        Some(types)
    }

    pub(super) fn get(&self, name: &str) -> Option<&Struct> {
        self.structs.get(name)
    }

    /// The name of the type whose descriptor is at an address.
    pub fn name_at(&self, memory: &dyn Memory, address: u64) -> Option<String> {
        let descriptor = memory.array::<48>(address)?;
        let bytes = memory.array::<{ MAX_NAME_BYTES + 3 }>(
            self.start.wrapping_add(uint32(&descriptor, NAME).into()),
        )?;
        let name = name_in(&bytes)?.get(usize::from(descriptor[FLAGS] & EXTRA_STAR != 0)..)?;
        Some(name.replace(char::is_control, "?"))
    }
}

/// A name is a byte of flags, its length as a varint, and its text.
fn name_in(bytes: &[u8]) -> Option<&str> {
    let mut rest = bytes.get(1..)?;
    let length = usize::try_from(varint(&mut rest)?).ok().filter(|&it| it <= MAX_NAME_BYTES)?;
    str::from_utf8(rest.get(..length)?).ok()
}

impl Struct {
    fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|it| it.name == name)
    }

    pub fn offset(&self, field: &str) -> Option<usize> {
        Some(self.field(field)?.offset)
    }

    pub fn bytes_of(&self, field: &str) -> Option<Range<u64>> {
        let field = self.field(field)?;
        Some(field.offset as u64..(field.offset + field.size) as u64)
    }

    /// That of a field's last word. From Go 1.26 some pointers are two words, of which that is the address.
    pub fn last_word(&self, field: &str) -> Option<usize> {
        let field = self.field(field)?;
        Some(field.offset + field.size.checked_sub(8)?)
    }
}
