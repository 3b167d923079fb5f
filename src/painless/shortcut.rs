//! The short cuts that the compiler and the interpreter take. Each has a plain way beside it that gives the same result.
//!
//! Every short cut asks [`Shortcut::take`] last. Outside the tests that is always true and costs nothing. The tests
//! turn the short cuts off to compare the two ways, and count them to be sure that each was really taken.

#[cfg(test)]
mod tests;

/// A faster way to do something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shortcut {
    /// Steps with the same source share one compiled program.
    SharedProgram,
    /// A comparison with constants becomes a `Check`.
    ConstantCheck,
    /// Two checks of one variable or field become one.
    FusedChecks,
    /// A condition tests its first field without starting the interpreter.
    FirstField,
    /// An instruction reads a variable's own register rather than a copy.
    ReadInPlace,
    /// An instruction holds its literal operand.
    Immediate,
    /// The interpreter computes with an `int` and an `int` or `char` itself.
    IntArithmetic,
    /// The interpreter compares `int`s and `char`s itself.
    IntComparison,
    /// The interpreter indexes a string that is known to be ASCII by its bytes.
    AsciiIndexing,
    /// The interpreter casts a string of one byte to a `char` itself.
    CharCast,
    /// The interpreter reads an item of a list itself.
    ListItem,
    /// The interpreter reads the length of a list itself.
    ListLength,
    /// `text.equals('literal')` is one instruction.
    EqualsLiteral,
    /// A loop appends to a string in place.
    Accumulator,
    /// A predicate's result is known without a call.
    KnownResult,
    /// A loop passes over an item with which its body would do nothing.
    SkippedItem,
    /// A function that only walks a map or a list runs without a frame.
    ContainerWalk,
}

#[cfg(not(test))]
impl Shortcut {
    /// Whether to take the short cut, now that it applies.
    #[inline(always)]
    pub fn take(self) -> bool {
        true
    }
}
