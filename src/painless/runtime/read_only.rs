//! Keeps conditions from changing the document, while letting them change the lists and maps that they make.

use super::{Vm, memoized};
use crate::document::{Map, Value};
use crate::failure;
use crate::painless::Outcome;
use crate::painless::compile::Purpose;

impl<'a> Vm<'a> {
    /// Fails if the script may not change `container`, a list or a map.
    #[inline(always)]
    pub fn allow_change<T>(&self, container: &'a T) -> Outcome<'a, &'a T> {
        if self.program.purpose != Purpose::Script {
            self.refuse_in_document(address(container))?;
        }
        Ok(container)
    }

    #[cold]
    fn refuse_in_document(&self, address: Value<'a>) -> Outcome<'a, ()> {
        // The document stays as it is during a condition, so one walk serves all that follows.
        match memoized(&self.extras().protected, || self.containers()).get_any(address) {
            Some(_) => {
                Err(failure!(UNSUPPORTED_OPERATION, "Mutating ingest documents in conditionals is not supported"))
            }
            None => Ok(()),
        }
    }

    fn containers(&self) -> &'a Map<'a> {
        let (seen, mut unvisited) = (Map::new(self.arena), vec![Value::Map(self.root)]);
        let is_new = |address| seen.insert_any(address, Value::Null).is_none();
        while let Some(value) = unvisited.pop() {
            match value {
                Value::List(list) if is_new(address(list)) => unvisited.extend(list.iter()),
                Value::Map(map) | Value::Set(map) if is_new(address(map)) => {
                    unvisited.extend(map.iter().map(|entry| entry.value));
                }
                Value::Object(object) => unvisited.extend(object.as_list().map(Value::List)),
                _ => {}
            }
        }
        seen
    }
}

fn address<'a, T>(container: &T) -> Value<'a> {
    Value::Long(std::ptr::from_ref(container).addr() as i64)
}
