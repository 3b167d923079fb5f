//! What goes wrong with one document. Pipelines fail and ignore it all the time, so this has to be cheap.

use std::fmt::{self, Write};

use super::{Error, Exception};

/// A message quotes the values at fault, which can be of any size.
const MAX_MESSAGE_BYTES: usize = 1 << 20;

/// Builds a [`Failure`] from an [`Exception`] constant and a message that is formatted only if it is read.
#[macro_export]
macro_rules! failure {
    ($exception:ident, $($message:tt)+) => {
        $crate::error::Failure::new($crate::error::Exception::$exception, move |out| write!(out, $($message)+))
    };
}

/// An exception in flight. It borrows from the document and the pipeline; [`Failure::to_error`] makes it owned.
pub struct Failure<'a>(Box<Inner<'a>>);

type Message<'a> = Box<dyn Fn(&mut fmt::Formatter<'_>) -> fmt::Result + 'a>;
type Details<'a> = Box<dyn Fn(Error) -> Error + 'a>;

struct Inner<'a> {
    exception: Exception,
    message: Message<'a>,
    cause: Option<Failure<'a>>,
    details: Option<Details<'a>>,
}

impl<'a> Failure<'a> {
    /// Prefer the [`failure!`] macro.
    #[cold]
    pub fn new(exception: Exception, message: impl Fn(&mut fmt::Formatter<'_>) -> fmt::Result + 'a) -> Self {
        Self(Box::new(Inner { exception, message: Box::new(message), cause: None, details: None }))
    }

    /// Records the failure that led to this one.
    pub fn caused_by(mut self, cause: Failure<'a>) -> Self {
        self.0.cause = Some(cause);
        self
    }

    /// Adds fields beside the message, such as a hint. `add` runs only if the failure is reported.
    pub fn detailed(mut self, add: impl Fn(Error) -> Error + 'a) -> Self {
        self.0.details = Some(match self.0.details.take() {
            None => Box::new(add),
            Some(earlier) => Box::new(move |error| add(earlier(error))),
        });
        self
    }

    /// The class of this failure.
    pub fn exception(&self) -> Exception {
        self.0.exception
    }

    /// The failure that led to this one.
    pub fn cause(&self) -> Option<&Self> {
        self.0.cause.as_ref()
    }

    /// The innermost cause, whose message `on_failure` handlers see.
    pub fn root_cause(&self) -> &Self {
        self.cause().map_or(self, Self::root_cause)
    }

    /// Whether it comes from ingestd and not from the pipeline, so that nothing may catch or ignore it.
    pub fn is_fatal(&self) -> bool {
        self.root_cause().exception().class_name().starts_with("ingestd.")
    }

    /// Whether the document was only stopped, to be run again or elsewhere.
    pub fn is_interruption(&self) -> bool {
        self.exception().is_a(Exception::INTERRUPTED)
    }

    /// The message, cut short if it would be vast.
    pub fn message(&self) -> String {
        let mut message = Capped(String::new());
        if write!(message, "{}", fmt::from_fn(&self.0.message)).is_err() {
            message.0.push('…');
        }
        message.0
    }

    /// The owned form, for an answer or a log.
    pub fn to_error(&self) -> Error {
        let mut error = Error::new(self.exception(), self.message());
        if let Some(cause) = self.cause() {
            error = error.caused_by(cause.to_error());
        }
        self.0.details.iter().fold(error, |error, add| add(error))
    }
}

/// Writing a value fails only when the text outgrows the document's memory or the value has no bottom.
impl From<fmt::Error> for Failure<'_> {
    fn from(_: fmt::Error) -> Self {
        failure!(LIMIT, "a value is too large, or nested too deeply, to be written as text")
    }
}

impl From<Failure<'_>> for Error {
    fn from(failure: Failure<'_>) -> Self {
        failure.to_error()
    }
}

impl fmt::Debug for Failure<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_error().fmt(out)
    }
}

struct Capped(String);

impl Write for Capped {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let fits = text.floor_char_boundary(MAX_MESSAGE_BYTES - self.0.len());
        self.0.push_str(&text[..fits]);
        if fits == text.len() { Ok(()) } else { Err(fmt::Error) }
    }
}
