//! Shares one compiled program among all steps with the same source. Pipelines repeat their conditions, and their
//! scripts that drop empty fields, many times over.

use std::hash::BuildHasher;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError, Weak};

use foldhash::HashMap;

use super::compile::{Purpose, compile};
use super::program::Program;
use super::shortcut::Shortcut;
use crate::document::Constant;
use crate::error::Error;

/// By the hash of their purpose and source. A program is freed with the last step that uses it.
type Programs = HashMap<u64, Weak<Program>>;

/// The program for `source`. One that has `params` is not shared, since they are part of it.
pub fn compile_shared(source: &str, params: Constant, purpose: Purpose) -> Result<Arc<Program>, Error> {
    if !params.is_empty() || !Shortcut::SharedProgram.take() {
        return compile(source, params, purpose).map(Arc::new);
    }
    let key = programs().hasher().hash_one((purpose, source));
    let known = programs().get(&key).and_then(Weak::upgrade);
    if let Some(program) = known.filter(|program| program.purpose == purpose && *program.source == *source) {
        return Ok(program);
    }
    let program = Arc::new(compile(source, Constant::Null, purpose)?);
    let mut programs = programs();
    if programs.len() == programs.capacity() {
        programs.retain(|_, program| program.strong_count() > 0);
        // With room for as many again, the time that this takes is spread over as many insertions.
        let in_use = programs.len();
        programs.reserve(in_use);
    }
    programs.insert(key, Arc::downgrade(&program));
    Ok(program)
}

fn programs() -> MutexGuard<'static, Programs> {
    static PROGRAMS: LazyLock<Mutex<Programs>> = LazyLock::new(Mutex::default);
    PROGRAMS.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_is_shared_only_with_its_equal_and_only_while_it_is_used() {
        let get = |source, params, purpose| compile_shared(source, params, purpose).unwrap();
        let source = "ctx.shared_in_this_test == params.limit";
        let first = get(source, Constant::Null, Purpose::Condition);
        assert!(Arc::ptr_eq(&first, &get(source, Constant::from_iter([]), Purpose::Condition)));
        for other in [
            get(source, Constant::Null, Purpose::Query),
            get(source, Constant::from_iter([("limit", Constant::Integer(1))]), Purpose::Condition),
            get("ctx.shared_in_this_test != params.limit", Constant::Null, Purpose::Condition),
        ] {
            assert!(!Arc::ptr_eq(&first, &other));
        }
        assert_eq!(Arc::strong_count(&first), 1);
    }
}
