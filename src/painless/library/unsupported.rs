//! The methods that Elasticsearch or OpenSearch allows and this library lacks.
//!
//! A call on a `def` finds its method only when it runs. If the method does not exist in Elasticsearch either, the
//! failure is the script's own and may be ignored. If it exists there, ignoring the failure would silently give a
//! different document, so that failure is fatal.

use std::sync::LazyLock;

use super::Library;
use super::registry::property_of;
use crate::document::Value;
use crate::error::Failure;
use crate::failure;
use crate::painless::types::Class;

struct Method {
    class: &'static Class,
    name: &'static str,
    arity: usize,
}

static METHODS: LazyLock<Vec<Method>> = LazyLock::new(|| {
    let lines = include_str!("unsupported.txt").lines().filter(|line| !line.starts_with('#'));
    lines.flat_map(|line| parse(line).expect("a test reads every line")).collect()
});

/// Reads `Class: name/1 other/0`.
fn parse(line: &'static str) -> Option<Vec<Method>> {
    let (class, methods) = line.split_once(": ")?;
    let class = Library::get().class(class)?;
    let method = |text: &'static str| {
        let (name, arity) = text.split_once('/')?;
        Some(Method { class, name, arity: arity.parse().ok()? })
    };
    methods.split(' ').map(method).collect()
}

/// Whether any class lacks a method of this name and number of arguments.
pub fn is_listed(name: &str, arity: usize) -> bool {
    METHODS.iter().any(|method| method.name == name && method.arity == arity)
}

/// The failure for calling `name` on `receiver`, if that works in Elasticsearch.
#[cold]
pub fn method<'a>(receiver: Value<'a>, name: &str, arity: usize) -> Option<Failure<'a>> {
    failure_for(receiver, arity, |method| method == name)
}

/// The failure for the getter (with no argument) or setter (with one) of `property`, if that works in Elasticsearch.
#[cold]
pub fn accessor<'a>(receiver: Value<'a>, property: &str, arity: usize) -> Option<Failure<'a>> {
    failure_for(receiver, arity, |method| property_of(method, arity).is_some_and(|own| own == property))
}

fn failure_for<'a>(receiver: Value<'a>, arity: usize, is_named: impl Fn(&str) -> bool) -> Option<Failure<'a>> {
    let is_it = |method: &&Method| method.arity == arity && method.class.includes(receiver) && is_named(method.name);
    let (class, name) = (receiver.class_name(), METHODS.iter().find(is_it)?.name);
    Some(failure!(NOT_SUPPORTED, "ingestd does not support the method [{class}, {name}/{arity}]"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_listed_method_is_implemented() {
        let is_implemented =
            |method: &&Method| Library::get().methods(method.name, method.arity).applies_to(method.class.kinds);
        let implemented = Vec::from_iter(METHODS.iter().filter(is_implemented).map(|own| (own.class.name, own.name)));
        assert_eq!(implemented, []);
        assert!(is_listed("region", 2));
    }
}
