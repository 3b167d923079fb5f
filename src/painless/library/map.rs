//! `Map`, `HashMap`, `LinkedHashMap` and `TreeMap`.

use super::collection::{Part, View};
use super::object::non_null;
use super::prelude::*;
use super::registry::Definition;
use crate::document::{Entry, Order};
use crate::painless::runtime::look_up;

pub(super) const TREE_MAP: Class =
    Class::new("java.util.TreeMap", &[Kind::Map]).only(|map| is_ordered(map, |order| order == Order::Sorted));

/// Whether a map or set has an order that passes `test`.
pub(super) fn is_ordered(value: Value<'_>, test: impl Fn(Order) -> bool) -> bool {
    matches!(value, Value::Map(map) | Value::Set(map) if test(map.order()))
}

/// The value of `key`, which is made first if there is none.
pub(super) fn get_or_insert<'a>(map: &Map<'a>, key: Value<'a>, make: impl FnOnce() -> Value<'a>) -> Value<'a> {
    map.get_any(key).unwrap_or_else(|| {
        let value = make();
        map.insert_any(key, value);
        value
    })
}

/// A map with the entries of `map`, walked in `order`.
pub(super) fn copy<'a>(map: &Map<'a>, order: Order, vm: &Vm<'a>) -> &'a Map<'a> {
    let order = if matches!(order, Order::Hash { .. }) { Order::hash_sized_for(map.len()) } else { order };
    let copy = Map::with_order(
        vm.arena,
        if map.is_empty() && order == Order::hash_sized_for(0) { Order::HASH } else { order },
    );
    put_all(copy, map);
    copy
}

fn put_all<'a>(map: &Map<'a>, other: &Map<'a>) {
    other.in_java_order().for_each(|Entry { key, value }| _ = map.insert_any(key, value));
}

/// The value of `key`, unless it is missing or null.
fn present<'a>(map: &Map<'a>, key: Value<'a>) -> Option<Value<'a>> {
    map.get_any(key).filter(|value| !value.is_null())
}

/// Sets `key`, or removes it if `value` is null.
fn update<'a>(map: &Map<'a>, key: Value<'a>, value: Value<'a>) -> Value<'a> {
    _ = if value.is_null() { map.remove_any(key) } else { map.insert_any(key, value) };
    value
}

/// `Map.merge`.
pub(super) fn merge<'a>(map: &Map<'a>, entry: Entry<'a>, combine: &Function<'a>, vm: &Vm<'a>) -> Outcome<'a> {
    let new = non_null(entry.value, "")?;
    let merged = present(map, entry.key).map_or(Ok(new), |old| combine.call(vm, &[old, new]))?;
    Ok(update(map, entry.key, merged))
}

pub(super) fn define(library: &mut Library) {
    let class = |name, test| Class::new(name, &[Kind::Map]).only(test);
    for (class, order) in [
        (class("java.util.HashMap", |map| is_ordered(map, |order| order != Order::Sorted)), Order::HASH),
        (class("java.util.LinkedHashMap", |map| is_ordered(map, |order| order == Order::Insertion)), Order::Insertion),
        (TREE_MAP, Order::Sorted),
    ] {
        let mut class = library.define(class);
        class.constructor::<(), &Map>(move |vm, ()| Ok(Map::with_order(vm.arena, order)));
        class.constructor::<&Map, &Map>(move |vm, map| Ok(copy(map, order, vm)));
    }
    library.define(class("java.util.AbstractMap", |_| true));

    let mut class = library.define(Class::MAP);
    define_reading(&mut class);
    define_writing(&mut class);
    define_computing(&mut class);
    define_paths(&mut class);
    define_paths(&mut library.define(Class::LIST));
}

fn define_reading(class: &mut Definition) {
    class.method::<&Map, usize>("size", |_, map| Ok(map.len()));
    class.method::<&Map, bool>("isEmpty", |_, map| Ok(map.is_empty()));
    class.method::<(&Map, Value), Option<Value>>("get", |_, (map, key)| Ok(look_up(map, key)));
    class.method::<(&Map, Value, Value), Value>("getOrDefault", |_, (map, key, fallback)| {
        Ok(map.get_any(key).unwrap_or(fallback))
    });
    class.method::<(&Map, Value), bool>("containsKey", |_, (map, key)| Ok(look_up(map, key).is_some()));
    class.method::<(&Map, Value), bool>("containsValue", |_, (map, value)| {
        Ok(Collection::View(View { map, part: Part::Values }).contains(value))
    });
    class.method::<&Map, Set>("keySet", |_, map| Ok(map));
    class.method::<&Map, java::View>("values", |_, map| Ok(View { map, part: Part::Values }));
    class.method::<&Map, java::View>("entrySet", |_, map| Ok(View { map, part: Part::Entries }));
    class.method::<&Map, &Map>("clone", |vm, map| Ok(copy(map, map.order(), vm)));
}

fn define_writing(class: &mut Definition) {
    type This = Mut<&'static Map<'static>>;
    class.method::<(This, Value, Value), Option<Value>>("put", |_, (map, key, value)| Ok(map.insert_any(key, value)));
    class.method::<(This, &Map), ()>("putAll", |vm, (map, other)| {
        put_all(map, other);
        vm.arena.spend(other.len())
    });
    class.method::<(This, Value, Value), Option<Value>>("putIfAbsent", |_, (map, key, value)| {
        Ok(present(map, key).or_else(|| map.insert_any(key, value)))
    });
    class.method::<(This, Value), Option<Value>>("remove", |_, (map, key)| Ok(map.remove_any(key)));
    class.method::<(This, Value, Value), bool>("remove", |_, (map, key, value)| {
        Ok(map.get_any(key) == Some(value) && map.remove_any(key).is_some())
    });
    class.method::<(This, Value, Value), Option<Value>>("replace", |_, (map, key, value)| {
        Ok(map.get_any(key).and_then(|_| map.insert_any(key, value)))
    });
    class.method::<(This, Value, Value, Value), bool>("replace", |_, (map, key, old, new)| {
        Ok(map.get_any(key) == Some(old) && map.insert_any(key, new).is_some())
    });
    class.method::<This, ()>("clear", |_, map| {
        map.clear();
        Ok(())
    });
}

fn define_computing(class: &mut Definition) {
    type This = Mut<&'static Map<'static>>;
    class.method::<(This, Value, java::Function), Value>("compute", |vm, (map, key, function)| {
        Ok(update(map, key, function.call(vm, &[key, map.get_any(key).into()])?))
    });
    class.method::<(This, Value, java::Function), Value>("computeIfAbsent", |vm, (map, key, function)| {
        present(map, key).map_or_else(
            || function.call(vm, &[key]).map(|value| if value.is_null() { value } else { update(map, key, value) }),
            Ok,
        )
    });
    class.method::<(This, Value, java::Function), Option<Value>>("computeIfPresent", |vm, (map, key, function)| {
        present(map, key).map(|old| Ok(update(map, key, function.call(vm, &[key, old])?))).transpose()
    });
    class.method::<(This, Value, Value, java::Function), Value>("merge", |vm, (map, key, value, combine)| {
        merge(map, Entry { key, value }, combine, vm)
    });
    class.method::<(This, java::Function), ()>("replaceAll", |vm, (map, function)| {
        let replace = |Entry { key, value }| function.call(vm, &[key, value]).map(|new| _ = map.insert_any(key, new));
        map.in_java_order().try_for_each(replace)
    });
}

fn define_paths(class: &mut Definition) {
    class.method::<(Value, &str), Value>("getByPath", |_, (root, path)| {
        by_path(root, path)?.ok_or_else(|| failure!(ILLEGAL_ARGUMENT, "Could not find value at path [{path}]"))
    });
    class.method::<(Value, &str, Value), Value>("getByPath", |_, (root, path, fallback)| {
        Ok(by_path(root, path)?.unwrap_or(fallback))
    });
}

/// The value at a dotted `path` through maps and lists; `None` if only the last step is missing.
fn by_path<'a>(root: Value<'a>, path: &'a str) -> Outcome<'a, Option<Value<'a>>> {
    let (mut current, mut steps) = (root, path.split('.').enumerate().peekable());
    while let Some((index, step)) = steps.next() {
        let next = match current {
            _ if step.is_empty() => {
                return Err(failure!(ILLEGAL_ARGUMENT, "Extra '.' in path [{path}] at index [{index}]"));
            }
            Value::Map(map) => map.get(step),
            Value::List(list) => list.get(step.parse().map_err(|_| {
                failure!(
                    ILLEGAL_ARGUMENT,
                    "Could not parse [{step}] as a int index into list at path [{path}] and index [{index}]"
                )
            })?),
            _ => {
                let class = current.class_name();
                return Err(failure!(
                    ILLEGAL_ARGUMENT,
                    "Non-container [{class}] at [{step}], index [{index}] in path [{path}]"
                ));
            }
        };
        current = match next {
            Some(next) => next,
            None if steps.peek().is_none() => return Ok(None),
            None => {
                return Err(failure!(
                    ILLEGAL_ARGUMENT,
                    "Container does not have [{step}], for non-terminal index [{index}] in path [{path}]"
                ));
            }
        };
    }
    Ok(Some(current))
}
