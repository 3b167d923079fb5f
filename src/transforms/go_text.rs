//! Values as Go's `%v` writes them, which DataStream's processors show.

use std::fmt::Write;

use crate::document::{Text, Value};
use crate::error::Failure;

/// Appends `value`.
pub fn write_as_go<'a>(value: Value<'a>, out: &mut Text) -> Result<(), Failure<'a>> {
    write_at(value, 0, out)
}

fn write_at<'a>(value: Value<'a>, depth: usize, out: &mut Text) -> Result<(), Failure<'a>> {
    match value {
        Value::Null => out.write_str("<nil>")?,
        Value::Str(text) => out.write_str(text)?,
        Value::Float(number) => write_go_float(number, out)?,
        Value::Double(number) => write_go_float(number, out)?,
        Value::List(list) => {
            list.arena().descend(depth, list.len())?;
            out.write_char('[')?;
            for (index, item) in list.iter().enumerate() {
                out.write_str(if index > 0 { " " } else { "" })?;
                write_at(item, depth + 1, out)?;
            }
            out.write_char(']')?;
        }
        Value::Map(map) => {
            map.arena().descend(depth, map.len())?;
            out.write_str("map[")?;
            for (index, (key, item)) in map.sorted_by_text()?.into_iter().enumerate() {
                write!(out, "{}{key}:", if index > 0 { " " } else { "" })?;
                write_at(item, depth + 1, out)?;
            }
            out.write_char(']')?;
        }
        _ => write!(out, "{value}")?,
    }
    Ok(())
}

/// The shortest digits, with an exponent below 10⁻⁴ and from 10²¹.
fn write_go_float(number: impl std::fmt::Display + std::fmt::LowerExp, out: &mut Text) -> std::fmt::Result {
    let scientific = format!("{number:e}");
    match scientific.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?))) {
        Some((digits, exponent @ (..-4 | 21..))) => write!(out, "{digits}e{exponent:+03}"),
        Some(_) => write!(out, "{number}"),
        None => out.write_str(match scientific.as_str() {
            "inf" => "+Inf",
            "-inf" => "-Inf",
            _ => "NaN",
        }),
    }
}
