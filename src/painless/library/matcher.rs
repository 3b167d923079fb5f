//! `Matcher`, and the methods of strings that replace matches with what a function makes of them.

use super::pattern::Pattern;
use super::prelude::*;
use super::signature::{Position, arg};
use super::string::CHAR_SEQUENCE;
use super::utf16::Utf16;
use crate::java::regex::{BadReplacement, Captures, Subject};

/// The bytes of a group that took part in a match.
type Span = Option<(usize, usize)>;

/// A pattern, a text, and the last match.
#[derive(Clone)]
pub struct Matcher<'a> {
    pattern: Pattern<'a>,
    subject: Subject<'a>,
    /// For each group, starting with the whole match.
    spans: &'a [Cell<Span>],
    /// The byte at which `find` goes on.
    resume_at: Cell<usize>,
}

impl Instance<'_> for Matcher<'_> {
    fn class_name(&self) -> &'static str {
        "java.util.regex.Matcher"
    }
}

impl<'a> Matcher<'a> {
    /// A matcher that has not searched yet.
    pub fn new(pattern: Pattern<'a>, text: &'a str, vm: &Vm<'a>) -> Outcome<'a, Self> {
        let spans = vm.arena.slice(pattern.regex(vm)?.group_count() + 1, |_| Cell::new(None));
        Ok(Self { pattern, subject: text.into(), spans, resume_at: Cell::new(0) })
    }

    fn record(&self, found: Option<&Captures>) -> bool {
        for (group, span) in self.spans.iter().enumerate() {
            span.set(found.and_then(|found| found.span(group)).map(|span| (span.start, span.end)));
        }
        self.resume_at.set(found.map_or(self.resume_at.get(), Captures::resume_at));
        found.is_some()
    }

    fn find_from(&self, byte: usize, vm: &Vm<'a>) -> Outcome<'a, bool> {
        Ok(self.record(self.pattern.regex(vm)?.find_at(self.subject, byte)?.as_ref()))
    }

    fn span(&self, group: i32) -> Outcome<'a, Span> {
        if self.spans[0].get().is_none() {
            return Err(failure!(ILLEGAL_STATE, "No match found"));
        }
        self.spans.get(group as usize).map(Cell::get).ok_or_else(|| failure!(INDEX_OUT_OF_BOUNDS, "No group {group}"))
    }

    fn group(&self, group: i32) -> Outcome<'a, Option<&'a str>> {
        Ok(self.span(group)?.map(|(start, end)| &self.subject.as_str()[start..end]))
    }

    /// The index at which `group` starts, or else ends.
    fn edge(&self, group: i32, is_start: bool, vm: &Vm<'a>) -> Outcome<'a, Option<usize>> {
        let text = Utf16::new(self.subject.as_str(), vm);
        Ok(self.span(group)?.map(|(start, end)| text.index_at(if is_start { start } else { end }, vm)))
    }

    /// The text with its first `limit` matches replaced by what `write` makes of each.
    fn replace(
        &self,
        limit: usize,
        vm: &Vm<'a>,
        mut write: impl FnMut(&Captures<'a>, &mut crate::document::Text) -> Outcome<'a, ()>,
    ) -> Outcome<'a, &'a str> {
        let (regex, text, mut matched) = (self.pattern.regex(vm)?, self.subject.as_str(), false);
        let replaced =
            vm.arena.text(|out| regex.replace_with(text, limit, out, &mut write).map(|any| matched = any))?;
        Ok(if matched { replaced } else { text })
    }

    fn replace_with_text(&self, with: &'a str, limit: usize, vm: &Vm<'a>) -> Outcome<'a, &'a str> {
        let replacement = self.pattern.regex(vm)?.replacement(with);
        self.replace(limit, vm, |found, out| match replacement.clone() {
            Ok(replacement) => Ok(replacement.expand(found, out)?),
            Err(BadReplacement::NoGroup(group)) => Err(failure!(INDEX_OUT_OF_BOUNDS, "No group {group}")),
            Err(malformed) => Err(failure!(ILLEGAL_ARGUMENT, "{malformed}")),
        })
    }
}

pub(super) fn define(library: &mut Library) {
    type This = java::Matcher;
    let mut class = library.define(Class::new("java.util.regex.Matcher", &[Kind::Matcher]));
    class.method::<This, bool>("find", |vm, this| this.find_from(this.resume_at.get(), vm));
    class.method::<(This, i32), bool>("find", |vm, (this, from)| {
        let text = Utf16::new(this.subject.as_str(), vm);
        if !(0..=text.len as i32).contains(&from) {
            return Err(failure!(INDEX_OUT_OF_BOUNDS, "Illegal start index"));
        }
        this.find_from(text.byte_at(from, vm), vm)
    });
    class.method::<This, bool>("matches", |vm, this| {
        Ok(this.record(this.pattern.regex(vm)?.match_whole(this.subject)?.as_ref()))
    });
    class.method::<This, bool>("lookingAt", |vm, this| {
        Ok(this.record(this.pattern.regex(vm)?.match_prefix(this.subject)?.as_ref()))
    });
    class.method::<Value, Value>("reset", |vm, this| {
        let matcher = arg::<This>(this, vm)?;
        matcher.record(None);
        matcher.resume_at.set(0);
        Ok(this)
    });
    class.method::<This, java::Pattern>("pattern", |_, this| Ok(this.pattern));
    class.method::<This, usize>("groupCount", |_, this| Ok(this.spans.len() - 1));
    class.method::<This, Option<&str>>("group", |_, this| this.group(0));
    class.method::<(This, i32), Option<&str>>("group", |_, (this, group)| this.group(group));
    class.method::<(This, &str), Option<&str>>("namedGroup", |vm, (this, name)| {
        let group = this.pattern.regex(vm)?.group_index(name);
        this.group(group.ok_or_else(|| failure!(ILLEGAL_ARGUMENT, "No group with name <{name}>"))? as i32)
    });
    for (name, is_start) in [("start", true), ("end", false)] {
        class.method::<This, Position>(name, move |vm, this| this.edge(0, is_start, vm));
        class.method::<(This, i32), Position>(name, move |vm, (this, group)| this.edge(group, is_start, vm));
    }
    class.function::<&str, String>("quoteReplacement", |vm, text| {
        vm.arena.reserve_buffer(2 * text.len())?;
        Ok(text.replace('\\', "\\\\").replace('$', "\\$"))
    });

    for (name, limit) in [("replaceAll", usize::MAX), ("replaceFirst", 1)] {
        let mut class = library.define(Class::new("java.util.regex.Matcher", &[Kind::Matcher]));
        class.method::<(This, &str), &str>(name, move |vm, (this, with)| this.replace_with_text(with, limit, vm));
        let mut class = library.define(CHAR_SEQUENCE);
        class.method::<(&str, java::Pattern, java::Function), &str>(name, move |vm, (text, pattern, function)| {
            let value = Object::Matcher(Matcher::new(*pattern, text, vm)?).into_value(vm.arena);
            let matcher = arg::<This>(value, vm)?;
            matcher.replace(limit, vm, |found, out| {
                matcher.record(Some(found));
                Ok(out.write_str(arg::<&str>(function.call(vm, &[value])?, vm)?)?)
            })
        });
    }
}
