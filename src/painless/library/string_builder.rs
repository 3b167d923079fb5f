//! `StringBuilder` and `StringBuffer`.

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::ops::Range;

use super::array::range_in;
use super::prelude::*;
use super::signature::arg;
use super::utf16::{Utf16, units_in};
use crate::painless::runtime::index_in;

/// Text that grows in place.
pub struct Buffer<'a> {
    /// The arena frees it.
    text: RefCell<ManuallyDrop<bumpalo::collections::String<'a>>>,
    arena: &'a Arena,
    units: Cell<u32>,
    /// The first half of a surrogate pair, for which U+FFFD stands at the end until the second half is appended.
    unpaired: Cell<Option<u16>>,
}

impl<'a> Instance<'a> for Buffer<'a> {
    fn class_name(&self) -> &'static str {
        "java.lang.StringBuilder"
    }

    fn write(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text.borrow())
    }

    fn to_plain(&self, arena: &'a Arena) -> Outcome<'a, Option<Value<'a>>> {
        Ok(Some(self.text(arena).into()))
    }
}

impl<'a> Buffer<'a> {
    /// An empty buffer.
    pub fn new(arena: &'a Arena) -> Self {
        Self { text: ManuallyDrop::new(arena.string()).into(), arena, units: Cell::new(0), unpaired: Cell::new(None) }
    }

    /// A copy of the text so far.
    pub fn text(&self, arena: &'a Arena) -> &'a str {
        arena.str(&self.text.borrow())
    }

    /// The length in UTF-16 units.
    pub fn units(&self) -> usize {
        self.units.get() as usize
    }

    /// Adds the text of `value` at the end.
    #[inline(always)]
    pub fn append(&self, value: Value<'a>) -> Outcome<'a, ()> {
        if let Value::Char(unit) = value { self.push_unit(unit) } else { self.push(value.to_text(self.arena)?) }
    }

    fn push_unit(&self, unit: u16) -> Outcome<'a, ()> {
        let pair = self.unpaired.get().and_then(|high| char::decode_utf16([high, unit]).next()?.ok());
        if pair.is_some() {
            self.text.borrow_mut().pop();
            self.units.set(self.units.get() - 1);
        }
        let letter = pair.or(char::from_u32(unit.into())).unwrap_or(char::REPLACEMENT_CHARACTER);
        self.push(letter.encode_utf8(&mut [0; 4]))?;
        self.unpaired.set((0xD800..0xDC00).contains(&unit).then_some(unit));
        Ok(())
    }

    fn push(&self, more: &str) -> Outcome<'a, ()> {
        let mut text = self.text.borrow_mut();
        if text.len() + more.len() > text.capacity() {
            self.arena.reserve(2 * (text.len() + more.len()))?;
        }
        self.arena.charge(more.len());
        text.push_str(more);
        self.units.set(self.units.get() + units_in(more) as u32);
        self.unpaired.set(None);
        Ok(())
    }

    /// The byte offset of the character with unit `index`, counting from the end, where most changes are made.
    fn byte_at(&self, index: usize) -> usize {
        let (text, mut units) = (self.text.borrow(), self.units());
        if units == text.len() {
            return index;
        }
        self.arena.charge((units - index) * 4);
        let mut byte = text.len();
        for letter in text.chars().rev() {
            if units <= index {
                break;
            }
            (units, byte) = (units - letter.len_utf16(), byte - letter.len_utf8());
        }
        byte
    }

    /// Replaces the units in `range`.
    fn splice(&self, range: Range<usize>, with: &str) -> Outcome<'a, ()> {
        let (start, end) = (self.byte_at(range.start), self.byte_at(range.end));
        let tail = self.text.borrow()[end..].to_owned();
        self.units.set(self.units.get() - units_in(&self.text.borrow()[start..]) as u32);
        self.text.borrow_mut().truncate(start);
        self.push(with).and_then(|()| self.push(&tail))
    }

    /// Replaces `start..end`, where `end` may lie beyond the text.
    fn replace(&self, start: i32, end: i32, with: &str) -> Outcome<'a, ()> {
        let end = end.min(self.units() as i32);
        self.splice(range_in(start, end, self.units(), Exception::STRING_INDEX_OUT_OF_BOUNDS)?, with)
    }

    fn replace_unit(&self, index: i32, with: &str) -> Outcome<'a, ()> {
        let index = index_in(index, self.units(), Exception::STRING_INDEX_OUT_OF_BOUNDS)?;
        self.splice(index..index + 1, with)
    }

    fn char_at(&self, index: i32) -> Outcome<'a, u16> {
        let index = index_in(index, self.units(), Exception::STRING_INDEX_OUT_OF_BOUNDS)?;
        let start = self.byte_at(index);
        let is_second = index > 0 && self.byte_at(index - 1) == start;
        Ok(self.text.borrow()[start..].encode_utf16().nth(is_second.into()).unwrap_or_default())
    }
}

/// Changes the builder `this`, and returns it for the next call in a chain.
fn changed<'a>(this: Value<'a>, vm: &Vm<'a>, change: impl FnOnce(&Buffer<'a>) -> Outcome<'a, ()>) -> Outcome<'a> {
    change(arg::<java::StringBuilder>(this, vm)?).map(|()| this)
}

pub(super) fn define(library: &mut Library) {
    for name in ["java.lang.StringBuilder", "java.lang.StringBuffer"] {
        let mut class = library.define(Class::new(name, &[Kind::StringBuilder]));
        class.constructor::<(), java::StringBuilder>(|vm, ()| Ok(Buffer::new(vm.arena)));
        class.constructor::<&str, java::StringBuilder>(|vm, text| {
            let buffer = Buffer::new(vm.arena);
            buffer.push(text).map(|()| buffer)
        });
    }
    library.define(Class::new("java.lang.Appendable", &[Kind::StringBuilder]));

    let mut class = library.define(Class::new("java.lang.StringBuilder", &[Kind::StringBuilder]));
    class.method::<java::StringBuilder, usize>("length", |_, buffer| Ok(buffer.units()));
    class.method::<(java::StringBuilder, i32), u16>("charAt", |_, (buffer, index)| buffer.char_at(index));
    class.method::<(Value, Value), Value>("append", |vm, (this, value)| {
        changed(this, vm, |buffer| buffer.append(value))
    });
    class.method::<(Value, Utf16, i32, i32), Value>("append", |vm, (this, text, start, end)| {
        changed(this, vm, |buffer| buffer.push(text.slice(start, end, vm)?))
    });
    class.method::<(Value, i32), Value>("appendCodePoint", |vm, (this, point)| {
        changed(this, vm, |buffer| super::character::units_of(point)?.try_for_each(|unit| buffer.append(unit)))
    });
    class.method::<(Value, i32, Value), Value>("insert", |vm, (this, index, value)| {
        changed(this, vm, |buffer| buffer.replace(index, index, value.to_text(vm.arena)?))
    });
    class.method::<(Value, i32, i32, &str), Value>("replace", |vm, (this, start, end, with)| {
        changed(this, vm, |buffer| buffer.replace(start, end, with))
    });
    class.method::<(Value, i32, i32), Value>("delete", |vm, (this, start, end)| {
        changed(this, vm, |buffer| buffer.replace(start, end, ""))
    });
    class.method::<(Value, i32), Value>("deleteCharAt", |vm, (this, index)| {
        changed(this, vm, |buffer| buffer.replace_unit(index, ""))
    });
    class.method::<Value, Value>("reverse", |vm, this| {
        changed(this, vm, |buffer| {
            let reversed: String = buffer.text.borrow().chars().rev().collect();
            buffer.splice(0..buffer.units(), &reversed)
        })
    });
    class.method::<(java::StringBuilder, i32, u16), ()>("setCharAt", |_, (buffer, index, unit)| {
        buffer.replace_unit(index, &String::from_utf16_lossy(&[unit]))
    });
    class.method::<(java::StringBuilder, i32), ()>("setLength", |vm, (buffer, len)| {
        let Some(missing) = usize::try_from(len).ok().and_then(|len| len.checked_sub(buffer.units())) else {
            return buffer.replace(len, i32::MAX, "");
        };
        vm.arena.reserve(missing).and_then(|()| buffer.push(&"\0".repeat(missing)))
    });
}
