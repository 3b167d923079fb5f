//! What `TreeMap` and `TreeSet` can do beyond other maps and sets.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use super::deque::present;
use super::entry::MapEntry;
use super::map::TREE_MAP;
use super::object::natural_order;
use super::prelude::*;
use super::set::TREE_SET;
use crate::document::{Entry, Order};

/// A bound, and how a key may compare to it.
type Bound<'a> = (Value<'a>, &'static [Ordering]);

/// The entries of `map` whose keys are within `bounds`, in order.
fn within<'a>(map: &Map<'a>, bounds: &[Bound<'a>]) -> Outcome<'a, Vec<Entry<'a>>> {
    let mut entries = Vec::with_capacity(map.len());
    'entries: for entry in map.in_java_order() {
        for (bound, allowed) in bounds {
            if !allowed.contains(&natural_order(entry.key, *bound)?) {
                continue 'entries;
            }
        }
        entries.push(entry);
    }
    Ok(entries)
}

/// The first entry within `bounds`, or else the last.
fn extreme<'a>(map: &Map<'a>, bounds: &[Bound<'a>], first: bool) -> Outcome<'a, Option<Entry<'a>>> {
    let entries = within(map, bounds)?;
    Ok(if first { entries.first() } else { entries.last() }.copied())
}

fn collected<'a>(entries: impl IntoIterator<Item = Entry<'a>>, order: Order, vm: &Vm<'a>) -> &'a Map<'a> {
    let map = Map::with_order(vm.arena, order);
    entries.into_iter().for_each(|Entry { key, value }| _ = map.insert_any(key, value));
    map
}

fn part<'a>(map: &Map<'a>, bounds: &[Bound<'a>], vm: &Vm<'a>) -> Outcome<'a, &'a Map<'a>> {
    Ok(collected(within(map, bounds)?, Order::Sorted, vm))
}

fn descending<'a>(vm: &Vm<'a>, map: &'a Map<'a>) -> Outcome<'a, &'a Map<'a>> {
    Ok(collected(map.in_java_order().rev(), Order::Insertion, vm))
}

fn poll<'a>(map: &'a Map<'a>, first: bool, vm: &Vm<'a>) -> Outcome<'a, Option<Entry<'a>>> {
    Ok(extreme(vm.allow_change(map)?, &[], first)?.inspect(|entry| _ = map.remove_any(entry.key)))
}

const FROM: &[Ordering] = &[Equal, Greater];
const BELOW: &[Ordering] = &[Less];

/// The names on a set, for a map's key and for its entry; the keys that qualify; whether the first is wanted.
const NEIGHBOURS: [([&str; 3], &[Ordering], bool); 4] = [
    (["lower", "lowerKey", "lowerEntry"], BELOW, false),
    (["floor", "floorKey", "floorEntry"], &[Less, Equal], false),
    (["ceiling", "ceilingKey", "ceilingEntry"], FROM, true),
    (["higher", "higherKey", "higherEntry"], &[Greater], true),
];

pub(super) fn define(library: &mut Library) {
    for name in ["java.util.SortedMap", "java.util.NavigableMap"] {
        library.define(Class { name, ..TREE_MAP });
    }
    let mut class = library.define(TREE_MAP);
    for ([_, key_name, entry_name], allowed, first) in NEIGHBOURS {
        class.method::<(&Map, Value), Option<Value>>(key_name, move |_, (map, key)| {
            Ok(extreme(map, &[(key, allowed)], first)?.map(|entry| entry.key))
        });
        class.method::<(&Map, Value), Option<java::Entry>>(entry_name, move |_, (map, key)| {
            Ok(extreme(map, &[(key, allowed)], first)?.map(MapEntry::detached))
        });
    }
    for (names, first) in
        [(["firstKey", "firstEntry", "pollFirstEntry"], true), (["lastKey", "lastEntry", "pollLastEntry"], false)]
    {
        type Found = Option<java::Entry>;
        class.method::<&Map, Value>(names[0], move |_, map| Ok(present(extreme(map, &[], first)?)?.key));
        class.method::<&Map, Found>(names[1], move |_, map| Ok(extreme(map, &[], first)?.map(MapEntry::detached)));
        class.method::<&Map, Found>(names[2], move |vm, map| Ok(poll(map, first, vm)?.map(MapEntry::detached)));
    }
    class.method::<(&Map, Value), &Map>("headMap", |vm, (map, end)| part(map, &[(end, BELOW)], vm));
    class.method::<(&Map, Value), &Map>("tailMap", |vm, (map, start)| part(map, &[(start, FROM)], vm));
    class.method::<(&Map, Value, Value), &Map>("subMap", |vm, (map, start, end)| {
        part(map, &[(start, FROM), (end, BELOW)], vm)
    });
    class.method::<&Map, &Map>("descendingMap", descending);
    class.method::<&Map, Set>("descendingKeySet", descending);
    class.method::<&Map, Set>("navigableKeySet", |_, map| Ok(map));

    for name in ["java.util.SortedSet", "java.util.NavigableSet"] {
        library.define(Class { name, ..TREE_SET });
    }
    let mut class = library.define(TREE_SET);
    for ([name, ..], allowed, first) in NEIGHBOURS {
        class.method::<(Set, Value), Option<Value>>(name, move |_, (set, item)| {
            Ok(extreme(set, &[(item, allowed)], first)?.map(|entry| entry.key))
        });
    }
    for (name, poll_name, first) in [("first", "pollFirst", true), ("last", "pollLast", false)] {
        class.method::<Set, Value>(name, move |_, set| Ok(present(extreme(set, &[], first)?)?.key));
        class.method::<Set, Option<Value>>(poll_name, move |vm, set| Ok(poll(set, first, vm)?.map(|entry| entry.key)));
    }
    class.method::<(Set, Value), Set>("headSet", |vm, (set, end)| part(set, &[(end, BELOW)], vm));
    class.method::<(Set, Value), Set>("tailSet", |vm, (set, start)| part(set, &[(start, FROM)], vm));
    class.method::<(Set, Value, Value), Set>("subSet", |vm, (set, start, end)| {
        part(set, &[(start, FROM), (end, BELOW)], vm)
    });
    class.method::<Set, Set>("descendingSet", descending);
}
