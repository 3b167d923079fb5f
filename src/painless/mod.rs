//! Painless, Elasticsearch's script language.
//!
//! `syntax` parses a script. `compile` resolves its names and types, and emits the register `bytecode` of a `program`.
//! `runtime` runs that over a document, in place. `library` holds the Java classes, one file for each.

mod bytecode;
mod cache;
mod check;
mod compile;
mod diagnostics;
#[cfg(test)]
mod fuzz;
mod library;
mod object;
mod program;
mod remark;
mod runtime;
mod script;
mod shortcut;
mod syntax;
mod types;

pub use self::check::Check;
#[cfg(test)]
pub use self::library::reference;
pub use self::object::Object;
pub use self::remark::{Remark, Remarks};
pub use self::script::{Condition, Query, Script};

/// The result of running a piece of a script.
type Outcome<'a, T = crate::document::Value<'a>> = Result<T, crate::error::Failure<'a>>;
