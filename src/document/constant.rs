//! Values that belong to a pipeline and are shared by all threads, such as a script's `params`.

use indexmap::IndexMap;

use super::{Arena, Key, List, Map, Name, Value};

/// An owned, immutable JSON value.
#[derive(Clone, Debug, Default)]
pub enum Constant {
    #[default]
    Null,
    Bool(bool),
    Integer(i64),
    BigInteger(Box<str>),
    Double(f64),
    Str(Box<str>),
    List(Box<[Constant]>),
    Map(Box<ConstantMap>),
}

/// The entries of a [`Constant::Map`].
#[derive(Clone, Debug, Default)]
pub struct ConstantMap(IndexMap<Name, Constant, foldhash::fast::RandomState>);

impl Constant {
    /// A value that the document may change freely. A map of any size costs the same until it is changed or walked.
    #[inline(always)]
    pub fn to_value<'a>(&'a self, arena: &'a Arena) -> Value<'a> {
        if let Self::Str(text) = self { Value::Str(text) } else { self.to_any_value(arena) }
    }

    /// Whether it is null or a map with no entry.
    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Null) || matches!(self, Self::Map(entries) if entries.len() == 0)
    }

    fn to_any_value<'a>(&'a self, arena: &'a Arena) -> Value<'a> {
        match self {
            Self::Null => Value::Null,
            Self::Bool(value) => Value::Bool(*value),
            Self::Integer(value) => Value::integer(*value),
            Self::BigInteger(digits) => Value::BigInteger(digits),
            Self::Double(value) => Value::Double(*value),
            Self::Str(text) => Value::Str(text),
            Self::List(items) => List::of(arena, items.iter().map(|item| item.to_value(arena))).into(),
            Self::Map(entries) => Map::from_constant(arena, entries).into(),
        }
    }
}

impl From<&serde_json::Value> for Constant {
    fn from(json: &serde_json::Value) -> Self {
        use serde_json::Value as Json;
        match json {
            Json::Null => Self::Null,
            Json::Bool(value) => Self::Bool(*value),
            Json::Number(number) => match (number.as_i64(), number.as_f64()) {
                (Some(value), _) => Self::Integer(value),
                (_, Some(value)) if number.is_f64() => Self::Double(value),
                _ => Self::BigInteger(number.to_string().into()),
            },
            Json::String(text) => Self::Str(text.as_str().into()),
            Json::Array(items) => Self::List(items.iter().map(Self::from).collect()),
            Json::Object(entries) => entries.iter().map(|(key, value)| (key.as_str(), value.into())).collect(),
        }
    }
}

impl<'k> FromIterator<(&'k str, Constant)> for Constant {
    fn from_iter<I: IntoIterator<Item = (&'k str, Constant)>>(entries: I) -> Self {
        let entries = entries.into_iter().map(|(key, value)| (Name::new(key), value));
        Self::Map(Box::new(ConstantMap(entries.collect())))
    }
}

impl ConstantMap {
    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn get(&self, key: Key<'_>) -> Option<(Key<'_>, &Constant)> {
        self.0.get_key_value(&key).map(|(name, value)| (name.into(), value))
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (Key<'_>, &Constant)> {
        self.0.iter().map(|(name, value)| (name.into(), value))
    }
}
