//! As much of Go's types as tells which field or method a selector means. A pointer is the same as
//! what it points to.

use std::sync::Arc;

use super::ids::{DeclId, PackageId};

/// The declaration that a struct is written in, and where.
pub(crate) type StructId = (DeclId, usize);

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) enum Type {
    #[default]
    Unknown,
    /// A number, a string or an error, which nobody waits on.
    Plain,
    Named(PackageId, Arc<str>),
    Channel(Direction, Arc<Type>),
    /// A slice, an array or a map: its keys and its elements.
    List(Arc<[Type; 2]>),
    /// A function, by its results.
    Func(Arc<[Type]>),
    Struct(Arc<Struct>),
    Package(PackageId),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    Both,
    Send,
    Receive,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Struct {
    pub id: StructId,
    pub name: String,
    pub fields: Vec<Field>,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Field {
    pub name: String,
    pub ty: Type,
    pub is_embedded: bool,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Signature {
    pub params: Vec<Type>,
    pub results: Vec<Type>,
}
