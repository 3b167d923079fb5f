//! `Pattern`, which only a literal such as `/a+/i` can make.

use super::Prepared;
use super::matcher::Matcher;
use super::prelude::*;
use super::signature::arg;
use super::stream::Stream;
use crate::java::regex::{Flags, Regex, SyntaxError};

/// The class of regular expression literals.
pub static PATTERN: Class = Class::new("java.util.regex.Pattern", &[Kind::Pattern]);

/// A regular expression in a script's source.
pub struct Literal {
    regex: Regex,
    flags: Flags,
}

impl Literal {
    /// Compiles `/source/letters`.
    pub fn compile(source: &str, letters: &str) -> Result<Self, SyntaxError> {
        let flag = |letter| if letter == 'l' { Some(Flags::LITERAL) } else { Flags::from_letter(letter) };
        let flags = Flags(letters.chars().filter_map(flag).fold(0, |all, flag| all | flag.0));
        Ok(Self { regex: Regex::java(source, flags)?, flags })
    }
}

impl Prepared for Literal {
    fn value<'a>(&'a self, vm: &Vm<'a>) -> Value<'a> {
        Object::Pattern(Pattern(self)).into_value(vm.arena)
    }
}

/// A regular expression as a value.
#[derive(Clone, Copy)]
pub struct Pattern<'a>(&'a Literal);

impl Instance<'_> for Pattern<'_> {
    fn class_name(&self) -> &'static str {
        PATTERN.name
    }

    fn write(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.0.regex.as_str())
    }
}

impl<'a> Pattern<'a> {
    /// The expression, for a search that is paid for here. One search can be slow, so the clock is read often.
    pub fn regex(self, vm: &Vm<'a>) -> Outcome<'a, &'a Regex> {
        const SEARCH_COST: usize = 256;
        vm.arena.spend(SEARCH_COST).map(|()| &self.0.regex)
    }

    fn split(self, text: &'a str, limit: i32, vm: &Vm<'a>) -> Outcome<'a, Array<'a>> {
        let items = List::new(vm.arena);
        self.regex(vm)?.split(text, limit, |piece| vm.arena.spend(1).map(|()| items.push(piece)))?;
        Ok(Array { element: Type::STRING, items })
    }
}

/// `text =~ pattern`, or if the `whole` must match, `text ==~ pattern`.
pub fn matches<'a>(text: Value<'a>, pattern: Value<'a>, whole: bool, vm: &Vm<'a>) -> Outcome<'a, bool> {
    let (text, regex) = (arg::<&str>(text, vm)?, arg::<java::Pattern>(pattern, vm)?.regex(vm)?);
    Ok(if whole { regex.match_whole(text)?.is_some() } else { regex.is_match(text)? })
}

pub(super) fn define(library: &mut Library) {
    type This = java::Pattern;
    let mut class = library.define(PATTERN);
    class.method::<(This, &str), java::Matcher>("matcher", |vm, (this, text)| Matcher::new(*this, text, vm));
    class.method::<This, &str>("pattern", |_, this| Ok(this.0.regex.as_str()));
    class.method::<This, i32>("flags", |_, this| Ok(this.0.flags.0 as i32));
    class.method::<(This, &str), java::Array>("split", |vm, (this, text)| this.split(text, 0, vm));
    class.method::<(This, &str, i32), java::Array>("split", |vm, (this, text, limit)| this.split(text, limit, vm));
    class.method::<(This, &str), java::Stream>("splitAsStream", |vm, (this, text)| {
        Ok(Stream::of(this.split(text, 0, vm)?.items, None))
    });
    class.method::<Value, java::Function>("asPredicate", |vm, this| {
        Ok(Function::native(vm, 1, &[this], |vm, this, text| matches(text[0], this[0], false, vm).map(Value::Bool)))
    });
    class.function::<&str, String>("quote", |vm, text| {
        vm.arena.reserve_buffer(4 * text.len())?;
        Ok(format!("\\Q{}\\E", text.replace("\\E", "\\E\\\\E\\Q")))
    });
}
