//! Works out, for one variable, the values whose way through some code is known without running it.
//!
//! Most scripts that walk a document do nothing with a plain string or number, or decide on it at once. Knowing
//! those values lets `removeIf` and `for` pass over them with one [`Check`], and no call.

use super::tree::{Expr, Routine, Statement, Test};
use crate::document::Constant;
use crate::painless::bytecode::Register;
use crate::painless::check::Check;
use crate::painless::program::KnownResults;

/// Combining checks copies their strings, so the search gives up on a longer list.
const MOST_TEXTS: usize = 64;

/// The values of the variable that end a block in each way, having changed nothing.
#[derive(Default)]
struct Endings {
    returning: KnownResults,
    falling_through: Check,
    continuing: Check,
}

/// Follows the variable in `register`.
#[derive(Clone, Copy)]
pub(super) struct PredicateAnalysis<'r> {
    pub register: Register,
    /// Those that are not compiled yet have no known results, which is always safe.
    pub routines: &'r [Routine],
}

impl PredicateAnalysis<'_> {
    /// What a routine with this `body` returns.
    pub fn known_results(&self, body: &[Statement]) -> KnownResults {
        self.endings(body).returning
    }

    /// The items for which a loop with this `body` does nothing.
    pub fn skipped(&self, body: &[Statement]) -> Check {
        let Endings { falling_through, continuing, .. } = self.endings(body);
        falling_through.or(&continuing)
    }

    fn endings(&self, block: &[Statement]) -> Endings {
        let mut endings = Endings { falling_through: Check::anything(), ..Endings::default() };
        for statement in block {
            let reaching = std::mem::take(&mut endings.falling_through);
            if reaching.is_empty() || endings.is_long() {
                break;
            }
            endings.add(&reaching, &self.endings_of(statement));
        }
        endings
    }

    fn endings_of(&self, statement: &Statement) -> Endings {
        let returning = match statement {
            Statement::If(branches, otherwise) => return self.endings_of_choice(branches, otherwise),
            Statement::Continue => return Endings { continuing: Check::anything(), ..Endings::default() },
            Statement::ReturnTest(test) => self.of_test(test),
            Statement::Return(value) => self.of_value(value),
            _ => KnownResults::default(),
        };
        Endings { returning, ..Endings::default() }
    }

    fn endings_of_choice(&self, branches: &[(Test, Box<[Statement]>)], otherwise: &[Statement]) -> Endings {
        let (mut endings, mut reaching) = (Endings::default(), Check::anything());
        for (condition, body) in branches {
            if reaching.is_empty() || endings.is_long() || reaching.text_count() > MOST_TEXTS {
                return endings;
            }
            let KnownResults { yes, no } = self.of_test(condition);
            endings.add(&reaching.and(&yes), &self.endings(body));
            reaching = reaching.and(&no);
        }
        endings.add(&reaching, &self.endings(otherwise));
        endings
    }

    fn of_value(&self, value: &Expr) -> KnownResults {
        match value {
            Expr::Test(test) => self.of_test(test),
            Expr::Constant(Constant::Bool(constant)) => self.of_test(&Test::Constant(*constant)),
            Expr::Call(index, arguments) if matches!(**arguments, [Expr::Local(register)] if register == self.register) => {
                self.routines[usize::from(*index)].known_results.clone()
            }
            _ => KnownResults::default(),
        }
    }

    /// The values for which `test` is true, and false.
    pub fn of_test(&self, test: &Test) -> KnownResults {
        match test {
            Test::Constant(true) => KnownResults { yes: Check::anything(), no: Check::default() },
            Test::Constant(false) => KnownResults { yes: Check::default(), no: Check::anything() },
            Test::Local(register, check) if *register == self.register => {
                KnownResults { yes: check.clone(), no: check.clone().negated() }
            }
            Test::InstanceOf(value, class) if matches!(**value, Expr::Local(register) if register == self.register) => {
                KnownResults { yes: Check::default(), no: Check::of_kinds(class.kinds()).negated() }
            }
            Test::Not(test) => self.of_test(test).swapped(),
            Test::Any(tests) => first_to_hold(tests.iter().map(|test| self.of_test(test))),
            Test::All(tests) => first_to_hold(tests.iter().map(|test| self.of_test(test).swapped())).swapped(),
            Test::Truth(_, value) => self.of_value(value),
            _ => KnownResults::default(),
        }
    }
}

/// The known results of `a || b || c`.
fn first_to_hold(operands: impl Iterator<Item = KnownResults>) -> KnownResults {
    let mut all = KnownResults { yes: Check::default(), no: Check::anything() };
    for KnownResults { yes, no } in operands {
        if all.is_long() {
            return KnownResults::default();
        }
        all = KnownResults { yes: all.yes.or(&all.no.and(&yes)), no: all.no.and(&no) };
    }
    all
}

impl KnownResults {
    fn swapped(self) -> Self {
        Self { yes: self.no, no: self.yes }
    }

    fn is_long(&self) -> bool {
        self.yes.text_count().max(self.no.text_count()) > MOST_TEXTS
    }
}

impl Endings {
    /// Adds the endings of a part that the values of `reaching` get to.
    fn add(&mut self, reaching: &Check, part: &Self) {
        for (all, of_part) in [
            (&mut self.returning.yes, &part.returning.yes),
            (&mut self.returning.no, &part.returning.no),
            (&mut self.falling_through, &part.falling_through),
            (&mut self.continuing, &part.continuing),
        ] {
            *all = all.or(&reaching.and(of_part));
        }
    }

    fn is_long(&self) -> bool {
        self.returning.is_long() || self.falling_through.text_count().max(self.continuing.text_count()) > MOST_TEXTS
    }
}
