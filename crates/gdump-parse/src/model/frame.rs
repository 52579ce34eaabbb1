//! One function call on a stack.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// A function and the line that it has reached. Cloning one is cheap.
///
/// Frames are equal when function, file and line are.
#[derive(Clone)]
pub struct Frame(Arc<FrameData>);

struct FrameData {
    function: Arc<str>,
    file: Option<Arc<str>>,
    line: Option<u32>,
    kind: FrameKind,
    digest: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum FrameKind {
    Go,
    Inlined,
    Foreign,
}

impl Frame {
    pub(crate) fn new(
        function: Arc<str>,
        file: Option<Arc<str>>,
        line: Option<u32>,
        kind: FrameKind,
    ) -> Self {
        let name = xxh3_64_with_seed(function.as_bytes(), line.map_or(u64::MAX, u64::from));
        let digest = xxh3_64_with_seed(file.as_deref().unwrap_or("").as_bytes(), name);
        Self(Arc::new(FrameData { function, file, line, kind, digest }))
    }

    /// A line of a function that no dump has given, such as one found in the program's source.
    pub fn at(function: &str, file: &str, line: u32) -> Self {
        Self::new(function.into(), Some(file.into()), Some(line), FrameKind::Go)
    }

    /// The full name as Go prints it, such as `net/http.(*conn).serve`.
    pub fn function(&self) -> &str {
        &self.0.function
    }

    /// The source path, unless the dump lacks it.
    pub fn file(&self) -> Option<&str> {
        self.0.file.as_deref()
    }

    /// The source line, unless the dump lacks it.
    pub fn line(&self) -> Option<u32> {
        self.0.line
    }

    /// Whether the dump shows this call as inlined into its caller.
    pub fn is_inlined(&self) -> bool {
        self.0.kind == FrameKind::Inlined
    }

    /// Whether this is C or other code reached through cgo.
    pub fn is_foreign(&self) -> bool {
        self.0.kind == FrameKind::Foreign
    }

    /// Whether this is the runtime's `panic`, under either of its names.
    pub fn is_panic(&self) -> bool {
        matches!(self.function(), "panic" | "runtime.gopanic")
    }

    /// Whether cgo wrote the function, so that its line is in no file of the program's.
    pub fn is_cgo_stub(&self) -> bool {
        is_cgo_stub(self.function())
    }

    pub(crate) fn digest(&self) -> u64 {
        self.0.digest
    }
}

pub(super) fn is_cgo_stub(function: &str) -> bool {
    function.contains("._Cfunc_") || function.contains("._C2func_")
}

impl PartialEq for Frame {
    fn eq(&self, other: &Self) -> bool {
        let (a, b) = (&*self.0, &*other.0);
        Arc::ptr_eq(&self.0, &other.0)
            || (a.digest == b.digest
                && (&a.function, &a.file, a.line) == (&b.function, &b.file, b.line))
    }
}

impl Eq for Frame {}

impl Hash for Frame {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.digest);
    }
}

/// `function file:line`.
impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.function())?;
        self.file().map_or(Ok(()), |file| write!(f, " {file}"))?;
        self.line().map_or(Ok(()), |line| write!(f, ":{line}"))
    }
}

impl fmt::Debug for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Frame({self})")
    }
}

/// A function and the line that it has reached.
#[derive(Serialize, Deserialize)]
#[cfg_attr(feature = "schemars-1", derive(schemars::JsonSchema))]
struct Fields<Text> {
    /// The full name as Go prints it.
    function: Text,
    /// The source path.
    file: Option<Text>,
    /// The source line.
    line: Option<u32>,
}

impl Serialize for Frame {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Fields { function: self.function(), file: self.file(), line: self.line() }
            .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Frame {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Fields { function, file, line } = Fields::<Arc<str>>::deserialize(deserializer)?;
        Ok(Self::new(function, file, line, FrameKind::Go))
    }
}

#[cfg(feature = "schemars-1")]
impl schemars::JsonSchema for Frame {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Frame".into()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        Fields::<String>::json_schema(generator)
    }
}
