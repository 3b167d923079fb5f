//! Measures JSON and YAML before a tree is built from it, since a tree takes many times the memory of its text.

use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor};

/// The most values in the JSON or YAML of a request. Keys do not count.
pub const MAX_REQUEST_VALUES: usize = 250_000;
/// What aliases may add to the most that a text of its length could hold without them.
const ALIASED_VALUES: usize = 100_000;
const ALIASED_BYTES: usize = 8 << 20;

/// The complaint about a request with more than [`MAX_REQUEST_VALUES`].
pub fn too_many_values() -> String {
    format!("the text has more than [{MAX_REQUEST_VALUES}] values")
}

/// The number of values in JSON without comments.
pub fn json_values(text: &str) -> usize {
    let (mut values, mut bytes, mut previous) = (1, text.bytes().filter(|byte| !byte.is_ascii_whitespace()), b' ');
    while let Some(byte) = bytes.next() {
        values += usize::from(byte == b',' || matches!(previous, b'[' | b'{') && !matches!(byte, b']' | b'}'));
        previous = byte;
        while byte == b'"'
            && let Some(b'\\') = bytes.find(|byte| matches!(byte, b'"' | b'\\'))
        {
            bytes.next();
        }
    }
    values
}

/// Whether YAML may have both an anchor and an alias. Most does not, and is not read twice.
pub fn may_have_aliases(text: &str) -> bool {
    let starts_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-".contains(byte);
    let has = |mark| {
        memchr::memchr_iter(mark, text.as_bytes()).any(|at| text.as_bytes().get(at + 1).is_some_and(starts_name))
    };
    has(b'&') && has(b'*')
}

/// Refuses YAML that aliases make far larger than its text, or that has more than `max_values` with them written out.
///
/// It uses the reader that will build the tree, so that the two cannot disagree. Other mistakes are left to that.
pub fn check_yaml(text: &str, max_values: usize) -> Result<(), serde_yaml::Error> {
    let numbers = text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '.');
    let numbers = numbers.filter(|word| word.starts_with(|first: char| first.is_ascii_digit() || first == '.'));
    let meter = Meter {
        values: Cell::new(0),
        bytes: Cell::new(0),
        text_len: text.len(),
        max_values,
        number_bytes: numbers.map(str::len).max().filter(|len| *len > 1024).unwrap_or(0),
    };
    match (Count { meter: &meter, is_key: false }).deserialize(serde_yaml::Deserializer::from_str(text)) {
        Err(error) if meter.complaint().is_some() => Err(error),
        _ => Ok(()),
    }
}

struct Meter {
    values: Cell<usize>,
    bytes: Cell<usize>,
    text_len: usize,
    max_values: usize,
    /// A number is read again for each alias, and its length is not told. So if one is very long, all count as that.
    number_bytes: usize,
}

impl Meter {
    fn complaint(&self) -> Option<String> {
        if self.values.get() > self.max_values {
            return Some(too_many_values());
        }
        let is_swollen =
            self.values.get() > self.text_len + ALIASED_VALUES || self.bytes.get() > 2 * self.text_len + ALIASED_BYTES;
        is_swollen.then(|| format!("aliases add more than [{ALIASED_VALUES}] values or [{ALIASED_BYTES}] bytes"))
    }
}

/// Visits one key or value, and all inside it.
#[derive(Clone, Copy)]
struct Count<'m> {
    meter: &'m Meter,
    is_key: bool,
}

impl Count<'_> {
    fn add<E: de::Error>(self, bytes: usize) -> Result<(), E> {
        self.meter.values.update(|values| values + usize::from(!self.is_key));
        self.meter.bytes.update(|sum| sum + bytes);
        self.meter.complaint().map_or(Ok(()), |complaint| Err(E::custom(complaint)))
    }

    fn inner(self, is_key: bool) -> Self {
        Self { is_key, ..self }
    }
}

impl<'t> DeserializeSeed<'t> for Count<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'t>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! visit_numbers {
    ($($method:ident: $number:ty),+) => {
        $(fn $method<E: de::Error>(self, _: $number) -> Result<(), E> {
            self.add(self.meter.number_bytes)
        })+
    };
}

impl<'t> Visitor<'t> for Count<'_> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("any value")
    }

    visit_numbers!(visit_i64: i64, visit_u64: u64, visit_i128: i128, visit_u128: u128, visit_f64: f64);

    fn visit_bool<E: de::Error>(self, _: bool) -> Result<(), E> {
        self.add(0)
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        self.add(0)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        self.add(text.len())
    }

    fn visit_seq<A: SeqAccess<'t>>(self, mut items: A) -> Result<(), A::Error> {
        self.add(0)?;
        while items.next_element_seed(self.inner(false))?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'t>>(self, mut entries: A) -> Result<(), A::Error> {
        self.add(0)?;
        while entries.next_entry_seed(self.inner(true), self.inner(false))?.is_some() {}
        Ok(())
    }

    /// A value with a tag.
    fn visit_enum<A: EnumAccess<'t>>(self, tagged: A) -> Result<(), A::Error> {
        tagged.variant_seed(self.inner(true))?.1.newtype_variant_seed(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_and_yaml_count_values_alike() {
        for (text, values) in
            [("1", 1), ("[ ]", 1), (r#"["a,[\"", "\\", {}]"#, 4), (r#"{"a": [[1], 2], "b,": null}"#, 6)]
        {
            assert_eq!(json_values(text), values, "{text}");
            assert!(check_yaml(text, values).is_ok() && check_yaml(text, values - 1).is_err(), "{text}");
        }
    }
}
