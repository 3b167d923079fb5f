//! Finds the method that a call means from the kind of its receiver, in one step.

use foldhash::HashMap;

use super::{Member, Role};
use crate::painless::types::{Kind, Kinds, Type};

/// The methods of all classes with one name and number of arguments.
pub(super) struct MethodTable {
    /// A narrower class comes before a wider one.
    methods: Box<[&'static Member]>,
    /// For each kind, the place in `methods` of the first one for it, or a place beyond the end.
    by_kind: [u8; Kind::COUNT],
}

impl MethodTable {
    /// The tables for all instance methods among `members`.
    pub fn by_name_and_arity<N: AsRef<str>>(
        members: &HashMap<N, Vec<&'static Member>>,
    ) -> HashMap<(String, usize), Self> {
        let mut groups: HashMap<_, Vec<_>> = HashMap::default();
        for (name, members) in members {
            for method in members.iter().filter(|member| member.role == Role::Method) {
                groups.entry((name.as_ref().to_owned(), method.arity)).or_default().push(*method);
            }
        }
        groups.into_iter().map(|(key, methods)| (key, Self::new(methods.into()))).collect()
    }

    fn new(methods: Box<[&'static Member]>) -> Self {
        let first_for = |kind: usize| methods.iter().position(|method| method.class.kinds.overlaps(Kinds(1 << kind)));
        Self { by_kind: std::array::from_fn(|kind| first_for(kind).map_or(u8::MAX, |place| place as u8)), methods }
    }
}

/// The methods that one call may mean, depending on the kind of its receiver.
#[derive(Clone, Copy, Default)]
pub struct Overloads(Option<&'static MethodTable>);

impl Overloads {
    pub(super) fn new(table: Option<&'static MethodTable>) -> Self {
        Self(table)
    }

    /// The method for a receiver of `kind`.
    #[inline(always)]
    pub fn find(self, kind: Kind) -> Option<&'static Member> {
        let table = self.0?;
        table.methods.get(usize::from(table.by_kind[kind as usize])).copied()
    }

    /// The methods for any of `receivers`.
    pub fn serving(self, receivers: Kinds) -> impl Iterator<Item = &'static Member> {
        self.methods().filter(move |method| method.class.kinds.overlaps(receivers))
    }

    /// Whether there is a method for any of `receivers`.
    pub fn applies_to(self, receivers: Kinds) -> bool {
        self.serving(receivers).next().is_some()
    }

    /// The type of the result, if one method serves all `receivers`.
    pub fn result_for(self, receivers: Kinds) -> Option<Type> {
        let method = self.serving(receivers).next()?;
        (receivers.0 & !method.class.kinds.0 == 0).then_some(method.returns)
    }

    fn methods(self) -> impl Iterator<Item = &'static Member> {
        self.0.into_iter().flat_map(|table| &table.methods).copied()
    }
}
