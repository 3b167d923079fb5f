//! `CIDR`, a range of IP addresses.

use super::Prepared;
use super::prelude::*;
use crate::parse::ip;

const CLASS: Class = Class::new("org.elasticsearch.painless.api.CIDR", &[Kind::Cidr]);

/// A network, with IPv4 mapped into IPv6.
#[derive(Clone, Copy)]
pub struct Cidr(ip::Cidr);

impl Instance<'_> for Cidr {
    fn class_name(&self) -> &'static str {
        CLASS.name
    }
}

impl Prepared for Cidr {
    fn value<'a>(&'a self, vm: &Vm<'a>) -> Value<'a> {
        Object::Cidr(*self).into_value(vm.arena)
    }
}

fn network(text: &str) -> Outcome<'_, Cidr> {
    Ok(Cidr(ip::Cidr::parse(text)?))
}

pub(super) fn define(library: &mut Library) {
    let mut class = library.define(CLASS);
    class.prepared("new", network);
    class.method::<(java::Cidr, Option<&str>), bool>("contains", |_, (network, text)| match text {
        None | Some("") => Ok(false),
        Some(text) => Ok(network.0.contains(ip::parse(text)?)),
    });
}
