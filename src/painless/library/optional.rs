//! `Optional`, and its forms for `int`, `long` and `double`.

use super::object::non_null;
use super::prelude::*;
use super::signature::arg;

/// A value that may be absent, which null stands for.
#[derive(Clone, Copy)]
pub struct Optional<'a> {
    value: Value<'a>,
    numeric: Option<Kind>,
}

fn class_of(numeric: Option<Kind>) -> &'static str {
    match numeric {
        None => "java.util.Optional",
        Some(Kind::Int) => "java.util.OptionalInt",
        Some(Kind::Long) => "java.util.OptionalLong",
        Some(_) => "java.util.OptionalDouble",
    }
}

impl<'a> Optional<'a> {
    /// An `Optional`, or the form for a `numeric` kind.
    pub fn new(value: impl Into<Value<'a>>, numeric: Option<Kind>) -> Self {
        Self { value: value.into(), numeric }
    }

    fn get(&self) -> Option<Value<'a>> {
        Some(self.value).filter(|value| !value.is_null())
    }

    fn call(&self, function: &Function<'a>, vm: &Vm<'a>) -> Outcome<'a, Option<Value<'a>>> {
        self.get().map(|value| function.call(vm, &[value])).transpose()
    }
}

impl<'a> Instance<'a> for Optional<'a> {
    fn class_name(&self) -> &'static str {
        class_of(self.numeric)
    }

    fn write(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let class = self.class_name().trim_start_matches("java.util.");
        match self.get() {
            Some(value) => write!(out, "{class}[{value}]"),
            None => write!(out, "{class}.empty"),
        }
    }

    fn equals(&self, other: &Self) -> bool {
        self.value == other.value
    }

    fn hash(&self) -> i32 {
        self.value.java_hash()
    }
}

pub(super) fn define(library: &mut Library) {
    type This = java::Optional;
    for (numeric, getter) in [
        (None, "get"),
        (Some(Kind::Int), "getAsInt"),
        (Some(Kind::Long), "getAsLong"),
        (Some(Kind::Double), "getAsDouble"),
    ] {
        let mut class = library.define(Class::new(class_of(numeric), &[Kind::Optional]));
        class.function::<(), This>("empty", move |_, ()| Ok(Optional::new(Value::Null, numeric)));
        class.function::<Value, This>("of", move |_, value| {
            Ok(Optional::new(super::stream::conform(non_null(value, "")?, numeric)?, numeric))
        });
        class.method::<This, Value>(getter, |_, this| {
            this.get().ok_or_else(|| failure!(NO_SUCH_ELEMENT, "No value present"))
        });
    }
    let mut class = library.define(Class::new(class_of(None), &[Kind::Optional]));
    class.function::<Value, This>("ofNullable", |_, value| Ok(Optional::new(value, None)));
    class.method::<This, bool>("isPresent", |_, this| Ok(this.get().is_some()));
    class.method::<This, bool>("isEmpty", |_, this| Ok(this.get().is_none()));
    class.method::<(This, Value), Value>("orElse", |_, (this, fallback)| {
        this.get().map_or_else(|| super::stream::conform(fallback, this.numeric), Ok)
    });
    class.method::<(This, java::Function), Value>("orElseGet", |vm, (this, make)| {
        this.get().map_or_else(|| make.call(vm, &[]), Ok)
    });
    class.method::<(This, java::Function), Value>("orElseThrow", |vm, (this, make)| {
        this.get().map_or_else(|| Err(arg::<java::Thrown>(make.call(vm, &[])?, vm)?.to_failure()), Ok)
    });
    class.method::<(This, java::Function), ()>("ifPresent", |vm, (this, action)| this.call(action, vm).map(drop));
    class.method::<(This, java::Function), This>("map", |vm, (this, function)| {
        Ok(Optional::new(this.call(function, vm)?, None))
    });
    class.method::<(This, java::Function), This>("flatMap", |vm, (this, function)| {
        this.call(function, vm)?.map_or(Ok(*this), |result| arg::<This>(result, vm).copied())
    });
    class.method::<(This, java::Function), This>("filter", |vm, (this, test)| {
        let passes = this.call(test, vm)?.map_or(Ok(false), |result| arg::<bool>(result, vm))?;
        Ok(Optional::new(this.get().filter(|_| passes), None))
    });
}
