//! The table of classes and their members, which the compiler consults and a running script never does.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::overloads::{MethodTable, Overloads};
use super::signature::{Args, Returned};
use crate::document::Value;
use crate::painless::Outcome;
use crate::painless::bytecode::Register;
use crate::painless::runtime::{Frame, Vm};
use crate::painless::types::{Class, Type};

/// All that scripts can use.
#[derive(Default)]
pub struct Library {
    /// By short name and by qualified name.
    classes: HashMap<String, &'static Class>,
    /// By name; a narrower class comes before a wider one.
    members: HashMap<&'static str, Vec<&'static Member>>,
    /// The methods `getName`, `isName` and `setName`, by `name`.
    accessors: HashMap<String, Vec<&'static Member>>,
    /// The instance methods among `members`, by name and number of arguments.
    methods: HashMap<(String, usize), MethodTable>,
    /// The same for `accessors`.
    properties: HashMap<(String, usize), MethodTable>,
}

/// How a member is reached.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Constant,
    /// A static method, or under the name `new`, a constructor.
    Static,
    Method,
}

/// See [`Member::call_in`].
type Run = dyn for<'a> Fn(Frame<'_, 'a>, &[Register], &Vm<'a>) -> Outcome<'a, ()> + Send + Sync;
type Prepare = dyn Fn(&str) -> Option<Box<dyn Prepared>> + Send + Sync;

/// A method, constructor or constant. As in Painless, methods of one name differ in their number of arguments.
pub struct Member {
    pub class: &'static Class,
    pub name: &'static str,
    pub role: Role,
    /// The number of arguments, not counting the receiver.
    pub arity: usize,
    pub returns: Type,
    run: Box<Run>,
    prepare: Option<Box<Prepare>>,
}

/// Something that is costly to make from text, such as a date pattern, and is made once if the text is a literal.
pub trait Prepared: Send + Sync + 'static {
    /// The value that a script sees.
    fn value<'a>(&'a self, vm: &Vm<'a>) -> Value<'a>;

    /// The memory that it owns.
    fn heap_bytes(&self) -> usize {
        0
    }

    /// Keeps one that was made while a script runs, until the document is done.
    fn kept<'a>(self, vm: &Vm<'a>) -> &'a Self
    where
        Self: Sized,
    {
        vm.arena.count_heap(self.heap_bytes());
        vm.arena.keep(self)
    }
}

impl Member {
    /// Calls it on values in `frame`. The first of `registers` takes the result, and the others hold the receiver, if
    /// it has one, and the arguments.
    #[inline(always)]
    pub fn call_in<'a>(&self, frame: Frame<'_, 'a>, registers: &[Register], vm: &Vm<'a>) -> Outcome<'a, ()> {
        vm.arena.spend(1)?;
        (self.run)(frame, registers, vm)
    }

    /// Calls it; `arguments` starts with the receiver, if it has one.
    pub fn call<'a>(&self, vm: &Vm<'a>, arguments: &[Value<'a>]) -> Outcome<'a> {
        /// The result replaces the first argument. No member has more arguments than these.
        const REGISTERS: [Register; 10] = [0, 0, 1, 2, 3, 4, 5, 6, 7, 8];
        Frame::with(arguments.len(), vm, |frame| {
            (0..).zip(arguments).for_each(|(register, value)| frame.set(register, *value));
            self.call_in(frame, &REGISTERS, vm).map(|()| frame.get(0))
        })
    }

    /// Its result for the argument `literal`, if that can be made ahead of time.
    pub fn prepare(&self, literal: &str) -> Option<Box<dyn Prepared>> {
        self.prepare.as_ref()?(literal)
    }
}

impl Library {
    /// The library, which is built when the first script is compiled.
    pub fn get() -> &'static Self {
        static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
            let mut library = Library::default();
            super::define_all(&mut library);
            for members in library.members.values_mut().chain(library.accessors.values_mut()) {
                members.sort_by_key(|member| (member.role, member.class.kinds.0.count_ones()));
            }
            library.methods = MethodTable::by_name_and_arity(&library.members);
            library.properties = MethodTable::by_name_and_arity(&library.accessors);
            library
        });
        &LIBRARY
    }

    /// Adds `class`, unless one of its name is there, and is ready to add members to it.
    pub fn define(&mut self, class: Class) -> Definition<'_> {
        let class = *self.classes.entry(class.name.replace('$', ".")).or_insert_with(|| Box::leak(Box::new(class)));
        self.classes.insert(class.short_name(), class);
        Definition { library: self, class }
    }

    /// The class of a short or qualified name.
    pub fn class(&self, name: &str) -> Option<&'static Class> {
        self.classes.get(name).copied()
    }

    /// Every class, once for each of its names.
    #[cfg(test)]
    pub fn classes(&self) -> impl Iterator<Item = &'static Class> {
        self.classes.values().copied()
    }

    /// Every name of every class.
    pub fn class_names(&self) -> impl Iterator<Item = &str> {
        self.classes.keys().map(String::as_str)
    }

    /// The members of `class` itself.
    pub fn members_of(&self, class: &Class) -> impl Iterator<Item = &'static Member> {
        self.members.values().flatten().copied().filter(|member| member.class.name == class.name)
    }

    /// The names of [`Library::members_of`].
    pub fn member_names(&self, class: &Class) -> impl Iterator<Item = &'static str> {
        self.members_of(class).map(|member| member.name)
    }

    /// The names of the methods of all classes.
    pub fn method_names(&self) -> impl Iterator<Item = &'static str> {
        self.members.values().flatten().filter(|member| member.role == Role::Method).map(|member| member.name)
    }

    /// A constant, static method or constructor.
    pub fn static_member(&self, class: &Class, role: Role, name: &str, arity: usize) -> Option<&'static Member> {
        let is_it = |member: &&Member| (member.class.name, member.role, member.arity) == (class.name, role, arity);
        self.members.get(name)?.iter().copied().find(is_it)
    }

    /// A constant, or the static getter of a property.
    pub fn static_field(&self, class: &Class, name: &str) -> Option<&'static Member> {
        let is_getter =
            |member: &&Member| (member.class.name, member.role, member.arity) == (class.name, Role::Static, 0);
        self.static_member(class, Role::Constant, name, 0)
            .or_else(|| self.accessors.get(name)?.iter().copied().find(is_getter))
    }

    /// The methods of all classes with this name and number of arguments.
    pub fn methods(&'static self, name: &str, arity: usize) -> Overloads {
        Overloads::new(self.methods.get(&(name.to_owned(), arity)))
    }

    /// The getters (with no argument) or setters (with one) of a property.
    pub fn accessors(&'static self, property: &str, arity: usize) -> Overloads {
        Overloads::new(self.properties.get(&(property.to_owned(), arity)))
    }

    /// All that `class::name` may mean.
    pub fn referenced(&self, class: &Class, name: &str) -> Box<[&'static Member]> {
        let belongs = |member: &&Member| match member.role {
            Role::Constant => false,
            Role::Static => member.class.name == class.name,
            Role::Method => member.class.kinds.overlaps(class.kinds),
        };
        self.members.get(name).into_iter().flatten().copied().filter(belongs).collect()
    }

    fn add(&mut self, member: Member) {
        let member: &'static Member = Box::leak(Box::new(member));
        self.members.entry(member.name).or_default().push(member);
        if let Some(property) = property_of(member.name, member.arity) {
            self.accessors.entry(property).or_default().push(member);
        }
    }
}

/// The property that a getter or setter stands for, as `getYear` does for `year`.
pub(super) fn property_of(method: &str, arity: usize) -> Option<String> {
    let prefixes: &[&str] = if arity == 0 { &["get", "is"] } else { &["set"] };
    let property = prefixes.iter().find_map(|prefix| method.strip_prefix(prefix))?;
    property.starts_with(char::is_uppercase).then(|| property[..1].to_lowercase() + &property[1..])
}

/// A class that members are being added to.
///
/// Each member is an ordinary function. Its signature is given as `::<Arguments, Result>`, in the types that
/// implement [`Args`] and [`Returned`]; a method's first argument is its receiver.
pub struct Definition<'l> {
    library: &'l mut Library,
    class: &'static Class,
}

impl Definition<'_> {
    /// Adds an instance method.
    pub fn method<A: Args, R: Returned>(
        &mut self,
        name: &'static str,
        body: impl for<'a> Fn(&Vm<'a>, A::Of<'a>) -> Outcome<'a, R::Of<'a>> + Send + Sync + 'static,
    ) {
        self.add(Role::Method, name, A::COUNT - 1, R::TYPE, erased::<A, R>(body), None);
    }

    /// Adds a static method.
    pub fn function<A: Args, R: Returned>(
        &mut self,
        name: &'static str,
        body: impl for<'a> Fn(&Vm<'a>, A::Of<'a>) -> Outcome<'a, R::Of<'a>> + Send + Sync + 'static,
    ) {
        self.add(Role::Static, name, A::COUNT, R::TYPE, erased::<A, R>(body), None);
    }

    /// Adds a constructor.
    pub fn constructor<A: Args, R: Returned>(
        &mut self,
        body: impl for<'a> Fn(&Vm<'a>, A::Of<'a>) -> Outcome<'a, R::Of<'a>> + Send + Sync + 'static,
    ) {
        self.function::<A, R>("new", body);
    }

    /// Adds a static method or constructor that takes one string. Given a literal, it runs when the script is compiled.
    pub fn prepared<T: Prepared>(&mut self, name: &'static str, make: for<'t> fn(&'t str) -> Outcome<'t, T>) {
        let run = erased::<&str, Value>(move |vm, text| Ok(make(text)?.kept(vm).value(vm)));
        let prepare = move |literal: &str| Some(Box::new(make(literal).ok()?) as Box<dyn Prepared>);
        self.add(Role::Static, name, 1, Type::DEF, run, Some(Box::new(prepare)));
    }

    /// Adds a static field.
    pub fn constant<R: Returned>(
        &mut self,
        name: &'static str,
        make: impl for<'a> Fn(&Vm<'a>) -> R::Of<'a> + Send + Sync + 'static,
    ) {
        self.add(Role::Constant, name, 0, R::TYPE, erased::<(), R>(move |vm, ()| Ok(make(vm))), None);
    }

    fn add(
        &mut self,
        role: Role,
        name: &'static str,
        arity: usize,
        returns: Type,
        run: Box<Run>,
        prepare: Option<Box<Prepare>>,
    ) {
        self.library.add(Member { class: self.class, name, role, arity, returns, run, prepare });
    }
}

fn erased<A: Args, R: Returned>(
    body: impl for<'a> Fn(&Vm<'a>, A::Of<'a>) -> Outcome<'a, R::Of<'a>> + Send + Sync + 'static,
) -> Box<Run> {
    Box::new(move |frame, registers, vm| {
        let result = body(vm, A::of(frame, &registers[1..], vm)?)?;
        frame.set(registers[0], R::value(result, vm.arena));
        Ok(())
    })
}
