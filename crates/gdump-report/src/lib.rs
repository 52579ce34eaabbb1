//! Writes the reports of the [`gdump`] crate. One module a format; none of them analyses anything.

pub mod html;
