//! The one value of processors and scripts.

use super::{Arena, List, Map, Order};
use crate::error::Failure;
use crate::java::time::ZonedDateTime;
use crate::painless::Object;

/// A Java value in an arena. Copying it copies a reference, so lists and maps are shared.
///
/// `==` is Java's `equals`, and `Display` its `toString`.
#[derive(Clone, Copy, Default)]
// With a tag of a whole word, it is copied as three words and not field by field.
#[repr(u64)]
pub enum Value<'a> {
    #[default]
    Null,
    Bool(bool),
    Byte(i8),
    Short(i16),
    Char(u16),
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    /// The digits of a `BigInteger`, such as a JSON integer beyond 64 bits.
    BigInteger(&'a str),
    /// The text of a `BigDecimal`, such as a JSON number beyond the range of a double.
    BigDecimal(&'a str),
    Str(&'a str),
    List(&'a List<'a>),
    Map(&'a Map<'a>),
    /// The keys of the map are the items of the set.
    Set(&'a Map<'a>),
    Time(&'a ZonedDateTime),
    /// Anything else that a script can make.
    Object(&'a Object<'a>),
}

const _: () = assert!(size_of::<Option<Value<'_>>>() == 24);

impl<'a> Value<'a> {
    /// An `Int` if it fits and a `Long` otherwise, as JSON is read.
    #[inline]
    pub fn integer(value: i64) -> Self {
        i32::try_from(value).map_or(Self::Long(value), Self::Int)
    }

    /// Whether this is `Null`.
    #[inline]
    pub fn is_null(self) -> bool {
        matches!(self, Self::Null)
    }

    /// Whether this is `Null` or the empty string.
    #[inline]
    pub fn is_null_or_empty_text(self) -> bool {
        matches!(self, Self::Null | Self::Str(""))
    }

    /// The text of a `Str`.
    #[inline]
    pub fn as_str(self) -> Option<&'a str> {
        if let Self::Str(text) = self { Some(text) } else { None }
    }

    /// The map of a `Map`.
    #[inline]
    pub fn as_map(self) -> Option<&'a Map<'a>> {
        if let Self::Map(map) = self { Some(map) } else { None }
    }

    /// The list of a `List`.
    #[inline]
    pub fn as_list(self) -> Option<&'a List<'a>> {
        if let Self::List(list) = self { Some(list) } else { None }
    }

    /// The items of a list, or else the value itself.
    #[inline]
    pub fn items(self) -> impl Iterator<Item = Value<'a>> {
        let (cells, single) = self.as_list().map_or((&[][..], Some(self)), |list| (list.cells(), None));
        single.into_iter().chain(cells.iter().map(std::cell::Cell::get))
    }

    /// The value of a `Byte`, `Short`, `Int` or `Long`.
    #[inline]
    pub fn as_i64(self) -> Option<i64> {
        match self {
            Self::Byte(value) => Some(value.into()),
            Self::Short(value) => Some(value.into()),
            Self::Int(value) => Some(value.into()),
            Self::Long(value) => Some(value),
            _ => None,
        }
    }

    /// The nearest double to any number.
    #[inline]
    pub fn as_f64(self) -> Option<f64> {
        match self {
            Self::Float(value) => Some(value.into()),
            Self::Double(value) => Some(value),
            Self::BigInteger(text) | Self::BigDecimal(text) => text.parse().ok(),
            _ => self.as_i64().map(|value| value as f64),
        }
    }

    /// The Java class, as error messages name it.
    pub fn class_name(self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool(_) => "java.lang.Boolean",
            Self::Byte(_) => "java.lang.Byte",
            Self::Short(_) => "java.lang.Short",
            Self::Char(_) => "java.lang.Character",
            Self::Int(_) => "java.lang.Integer",
            Self::Long(_) => "java.lang.Long",
            Self::Float(_) => "java.lang.Float",
            Self::Double(_) => "java.lang.Double",
            Self::BigInteger(_) => "java.math.BigInteger",
            Self::BigDecimal(_) => "java.math.BigDecimal",
            Self::Str(_) => "java.lang.String",
            Self::List(_) => "java.util.ArrayList",
            Self::Map(map) => match map.order() {
                Order::Hash { .. } => "java.util.HashMap",
                Order::Insertion => "java.util.LinkedHashMap",
                Order::Sorted => "java.util.TreeMap",
            },
            Self::Set(set) => match set.order() {
                Order::Hash { .. } => "java.util.HashSet",
                Order::Insertion => "java.util.LinkedHashSet",
                Order::Sorted => "java.util.TreeSet",
            },
            Self::Time(_) => "java.time.ZonedDateTime",
            Self::Object(object) => object.class_name(),
        }
    }

    /// Java's `String.valueOf`. A string is returned as it is.
    #[inline(always)]
    pub fn to_text(self, arena: &'a Arena) -> Result<&'a str, Failure<'a>> {
        if let Self::Str(text) = self { Ok(text) } else { self.print(arena) }
    }

    fn print(self, arena: &'a Arena) -> Result<&'a str, Failure<'a>> {
        match self {
            Self::Int(value) => Ok(arena.str(itoa::Buffer::new().format(value))),
            Self::Long(value) => Ok(arena.str(itoa::Buffer::new().format(value))),
            Self::Char(unit) if let Some(letter) = char::from_u32(unit.into()) => {
                Ok(arena.str(letter.encode_utf8(&mut [0; 4])))
            }
            _ => arena.format(self),
        }
    }

    /// A copy that shares no list or map with this one.
    #[inline]
    pub fn deep_copy(self) -> Result<Self, Failure<'a>> {
        match self {
            Self::List(_) | Self::Map(_) | Self::Set(_) => self.copy_at(0),
            _ => Ok(self),
        }
    }

    fn copy_at(self, depth: usize) -> Result<Self, Failure<'a>> {
        Ok(match self {
            Self::List(list) => {
                list.arena().descend(depth, list.len())?;
                List::try_of(list.arena(), list.iter().map(|item| item.copy_at(depth + 1)))?.into()
            }
            Self::Map(map) | Self::Set(map) => {
                map.arena().descend(depth, map.len())?;
                let copy = Map::with_order(map.arena(), Order::hash_sized_for(map.len()));
                copy.extend_with(map, |value| value.copy_at(depth + 1))?;
                if matches!(self, Self::Set(_)) { Self::Set(copy) } else { Self::Map(copy) }
            }
            _ => self,
        })
    }
}

macro_rules! value_from {
    ($($variant:ident($from:ty)),+) => {$(
        impl<'a> From<$from> for Value<'a> {
            #[inline]
            fn from(value: $from) -> Self {
                Self::$variant(value)
            }
        }
    )+};
}

value_from!(Bool(bool), Int(i32), Long(i64), Float(f32), Double(f64), Str(&'a str));
value_from!(List(&'a List<'a>), Map(&'a Map<'a>), Time(&'a ZonedDateTime));

impl<'a, T: Into<Value<'a>>> From<Option<T>> for Value<'a> {
    #[inline]
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}
