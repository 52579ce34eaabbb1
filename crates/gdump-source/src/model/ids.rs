//! The numbers by which the parts of the model name each other.

pub(crate) type PackageId = usize;
pub(crate) type FileId = usize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct DeclId {
    pub file: FileId,
    pub chunk: usize,
}
pub(crate) type FuncId = usize;
pub(crate) type StepId = usize;

/// A step of some function.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct At {
    pub func: FuncId,
    pub step: StepId,
}
