//! How a map holds its entries: in a trie over the bits of their keys' hashes, and in a chain by insertion order.
//!
//! An arena frees nothing, so a table would leave a copy behind each time that it grew. A trie never moves an entry.

use std::cell::Cell;

use super::{Entry, Map};
use crate::document::Value;
use crate::document::key::{AsKey, Fingerprint};

/// The bits of a hash that choose a root. Each further bit chooses a child.
pub(super) const ROOT_BITS: u32 = 4;
/// Removed nodes stay in the chain until they outnumber the others by this much.
const SPARE_REMOVED: u32 = 32;

pub(super) type Link<'a> = Cell<Option<&'a Node<'a>>>;

pub(super) struct Node<'a> {
    pub print: Fingerprint,
    pub value: Cell<Value<'a>>,
    children: [Link<'a>; 2],
    next: Link<'a>,
    pub key: NodeKey<'a>,
    /// How many were added before it.
    serial: u32,
    live: Cell<bool>,
    pub written: Cell<bool>,
}

#[derive(Clone, Copy)]
pub(super) enum NodeKey<'a> {
    Text(&'a str),
    Other(&'a Value<'a>),
}

impl<'a> Node<'a> {
    #[inline(always)]
    pub(super) fn entry(&self) -> Entry<'a> {
        let key = match self.key {
            NodeKey::Text(text) => Value::Str(text),
            NodeKey::Other(value) => *value,
        };
        Entry { key, value: self.value.get() }
    }

    /// Whether it holds `key`, given that their fingerprints agree.
    #[inline(always)]
    pub(super) fn holds<'k>(&self, key: impl AsKey<'k>) -> bool {
        key.print().is_unique() || self.holds_long(key.key().text)
    }

    #[inline(never)]
    fn holds_long(&self, text: &str) -> bool {
        matches!(self.key, NodeKey::Text(own) if own == text)
    }
}

impl<'a> Map<'a> {
    #[inline(always)]
    pub(super) fn nodes(&self) -> impl Iterator<Item = &'a Node<'a>> + use<'a> {
        self.settle();
        let (mut next, end) = (self.first.get(), self.added.get());
        std::iter::from_fn(move || {
            loop {
                let node = next.filter(|node| node.serial < end)?;
                next = node.next.get();
                if node.live.get() {
                    return Some(node);
                }
            }
        })
    }

    /// The link that holds a key or would hold it, and its node. `is_key` tells apart those with the same `print`.
    #[inline(always)]
    pub(super) fn search(
        &self,
        print: Fingerprint,
        is_key: impl Fn(&Node<'a>) -> bool,
    ) -> (&Link<'a>, Option<&'a Node<'a>>) {
        let (mut link, mut bits) = (&self.roots[(print.hash >> (64 - ROOT_BITS)) as usize], print.hash << ROOT_BITS);
        while let Some(node) = link.get() {
            if node.print == print && is_key(node) {
                return (link, Some(node));
            }
            (link, bits) = (&node.children[(bits >> 63) as usize], bits << 1);
        }
        (link, None)
    }

    #[inline(always)]
    pub(super) fn put(
        &self,
        print: Fingerprint,
        is_key: impl Fn(&Node<'a>) -> bool,
        key: impl FnOnce() -> NodeKey<'a>,
        value: Value<'a>,
    ) -> Option<Value<'a>> {
        let (link, found) = self.search(print, is_key);
        if let Some(node) = found {
            node.written.set(true);
            return Some(node.value.replace(value));
        }
        let (key, serial) = (key(), self.added.replace(self.added.get() + 1));
        let node = self.arena.alloc_with(|| Node {
            print,
            value: Cell::new(value),
            children: Default::default(),
            next: Link::default(),
            key,
            serial,
            live: Cell::new(true),
            written: Cell::new(true),
        });
        link.set(Some(node));
        self.chain(node);
        self.len.set(self.len.get() + 1);
        None
    }

    #[inline(always)]
    fn chain(&self, node: &'a Node<'a>) {
        self.last.replace(Some(node)).map_or(&self.first, |last| &last.next).set(Some(node));
    }

    #[inline(always)]
    pub(super) fn unlink(&self, print: Fingerprint, is_key: impl Fn(&Node<'a>) -> bool) -> Option<Value<'a>> {
        self.settle();
        let (link, node) = self.search(print, is_key);
        self.detach(link, node?);
        node.map(|node| node.value.get())
    }

    #[inline(never)]
    pub(super) fn remove_node(&self, node: &'a Node<'a>) {
        self.unlink(node.print, |other| std::ptr::eq(other, node));
    }

    /// Takes `node` out of `link`. Any leaf below it can have its place, since their hashes begin alike.
    fn detach(&self, link: &Link<'a>, node: &'a Node<'a>) {
        let (mut leaf_link, mut leaf) = (link, node);
        while let Some(below) = leaf.children.iter().find_map(|link| Some((link, link.get()?))) {
            (leaf_link, leaf) = below;
        }
        leaf_link.set(None);
        if !std::ptr::eq(leaf, node) {
            leaf.children.iter().zip(&node.children).for_each(|(link, child)| link.set(child.get()));
            link.set(Some(leaf));
        }
        node.live.set(false);
        let len = self.len.replace(self.len.get() - 1);
        self.peak.set(self.peak.get().max(len));
        if self.removed.replace(self.removed.get() + 1) > len + SPARE_REMOVED {
            self.drop_removed();
        }
    }

    /// A node that leaves the chain still points onward, for a loop that stands on it.
    #[cold]
    fn drop_removed(&self) {
        let live = self.nodes();
        self.last.set(None);
        live.for_each(|node| self.chain(node));
        self.last.get().map_or(&self.first, |last| &last.next).set(None);
        self.removed.set(0);
    }
}
