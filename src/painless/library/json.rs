//! `Json`.

use super::prelude::*;
use crate::document::json;
use crate::text::json_layout::{indent, indented_len_at_most};
use crate::transforms::decode;

pub(super) fn define(library: &mut Library) {
    let mut class = library.define(Class::new("org.elasticsearch.painless.api.Json", &[]));
    class.function::<&str, Value>("load", |vm, text| decode::json(text.into(), false, false, vm.arena));
    class.function::<Value, &str>("dump", |vm, value| dump(value, false, vm));
    class.function::<(Value, bool), &str>("dump", |vm, (value, is_pretty)| dump(value, is_pretty, vm));
}

fn dump<'a>(value: Value<'a>, is_pretty: bool, vm: &Vm<'a>) -> Outcome<'a, &'a str> {
    let mut text = Vec::new();
    json::write_in_java_order(value, vm.arena, &mut text)?;
    if is_pretty {
        vm.arena.reserve_buffer(indented_len_at_most(&text))?;
        text = indent(&text);
    }
    Ok(vm.arena.str(&String::from_utf8_lossy(text.trim_ascii_end())))
}
