//! Errors in Elasticsearch's shape: [`Failure`] while a document runs, [`Error`] for everything that is reported.

mod exception;
mod failure;

use std::fmt;

use serde_json::{Map, Value, json};

pub use self::exception::Exception;
pub use self::failure::Failure;

/// An error as clients see it: a `type`, a `reason`, further fields and a chain of causes.
///
/// Reasons are Elasticsearch's, word for word. Our own help goes in fields beside them.
#[derive(Clone, Debug)]
pub struct Error(Box<Inner>);

#[derive(Clone, Debug)]
struct Inner {
    kind: String,
    status: u16,
    reason: String,
    details: Map<String, Value>,
    cause: Option<Error>,
    suppressed: Vec<Error>,
}

impl Error {
    /// An error of a Java class, with that class's status.
    pub fn new(exception: Exception, reason: impl Into<String>) -> Self {
        Self::of_type(exception.type_name(), exception.status(), reason)
    }

    /// An error of any `type` and status.
    pub fn of_type(kind: impl Into<String>, status: u16, reason: impl Into<String>) -> Self {
        let (kind, reason) = (kind.into(), reason.into());
        Self(Box::new(Inner { kind, status, reason, details: Map::new(), cause: None, suppressed: Vec::new() }))
    }

    /// An error that another server has reported as `json`, with `status`.
    pub fn from_json(status: u16, json: Value) -> Self {
        let mut details = match json {
            Value::Object(details) if details.get("type").is_some_and(Value::is_string) => details,
            other => return Self::of_type("upstream_exception", status, format!("[{status}] {other}")),
        };
        let mut text = |name| details.shift_remove(name).and_then(|text| Some(text.as_str()?.to_owned()));
        let mut error = Self::of_type(text("type").unwrap_or_default(), status, text("reason").unwrap_or_default());
        error.0.details = details;
        error
    }

    /// A `parse_exception`: a definition or a request is malformed.
    pub fn parse(reason: impl Into<String>) -> Self {
        Self::new(Exception::PARSE, reason)
    }

    /// An `illegal_argument_exception`.
    pub fn illegal_argument(reason: impl Into<String>) -> Self {
        Self::new(Exception::ILLEGAL_ARGUMENT, reason)
    }

    /// A mistake in one option of a definition: `[option] reason`.
    pub fn in_option(option: &str, reason: impl fmt::Display) -> Self {
        Self::parse(format!("[{option}] {reason}")).with("property_name", option)
    }

    /// Adds a field, unless it is there: the innermost place that knows it wins.
    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.0.details.entry(name).or_insert_with(|| value.into());
        self
    }

    /// Adds a field if there is a value for it.
    pub fn with_some(self, name: &str, value: Option<impl Into<Value>>) -> Self {
        value.into_iter().fold(self, |error, value| error.with(name, value))
    }

    /// Suggests the name among `known` that is nearest to the misspelt `given`.
    pub fn suggesting<'k>(self, given: &str, known: impl IntoIterator<Item = &'k str>) -> Self {
        self.with_some("hint", nearest(given, known).map(|name| format!("did you mean [{name}]?")))
    }

    /// Replaces the HTTP status.
    pub fn with_status(mut self, status: u16) -> Self {
        self.0.status = status;
        self
    }

    /// Records the error that led to this one.
    pub fn caused_by(mut self, cause: Error) -> Self {
        self.0.cause = Some(cause);
        self
    }

    /// Reports `other`, and all that it suppresses, along with this error.
    pub fn suppressing(mut self, mut other: Error) -> Self {
        let further = std::mem::take(&mut other.0.suppressed);
        self.0.suppressed.push(other);
        self.0.suppressed.extend(further);
        self
    }

    /// The `type`.
    pub fn kind(&self) -> &str {
        &self.0.kind
    }

    /// The HTTP status.
    pub fn status(&self) -> u16 {
        self.0.status
    }

    /// The message.
    pub fn reason(&self) -> &str {
        &self.0.reason
    }

    /// A field beside the message.
    pub fn detail(&self, name: &str) -> Option<&Value> {
        self.0.details.get(name)
    }

    /// A field beside the message, if it is text.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.detail(name).and_then(Value::as_str)
    }

    /// The error that led to this one.
    pub fn cause(&self) -> Option<&Error> {
        self.0.cause.as_ref()
    }

    /// This error, then its cause, and so on.
    pub fn chain(&self) -> impl Iterator<Item = &Error> {
        std::iter::successors(Some(self), |error| error.cause())
    }

    /// This error, then each one that it suppresses.
    pub fn into_all(mut self) -> impl Iterator<Item = Error> {
        let suppressed = std::mem::take(&mut self.0.suppressed);
        std::iter::once(self).chain(suppressed)
    }

    /// Changes this error and each one that it suppresses.
    pub fn map_all(mut self, change: impl Fn(Error) -> Error) -> Self {
        self.0.suppressed = std::mem::take(&mut self.0.suppressed).into_iter().map(&change).collect();
        change(self)
    }

    /// The form inside a bulk item.
    pub fn to_json(&self) -> Value {
        let mut json = self.own_fields();
        if let Some(cause) = self.cause() {
            json.insert("caused_by".into(), cause.to_json());
        }
        if !self.0.suppressed.is_empty() {
            json.insert("suppressed".into(), self.0.suppressed.iter().map(Self::to_json).collect());
        }
        json.into()
    }

    /// [`Error::to_json`] for those who may not read scripts, which can hold keys.
    pub fn to_json_without_scripts(&self) -> Value {
        fn strip(json: &mut Value) {
            match json {
                Value::Array(items) => items.iter_mut().for_each(strip),
                Value::Object(fields) => fields.retain(|name, value| {
                    strip(value);
                    !matches!(name.as_str(), "script" | "script_stack")
                }),
                _ => {}
            }
        }
        let mut json = self.to_json();
        strip(&mut json);
        json
    }

    /// Roughly the memory that it takes.
    pub fn size(&self) -> usize {
        fn of_value(value: &Value) -> usize {
            let inside = match value {
                Value::String(text) => text.len(),
                Value::Array(items) => items.iter().map(of_value).sum(),
                Value::Object(fields) => fields.values().map(of_value).sum(),
                _ => 0,
            };
            2 * size_of::<Value>() + inside
        }
        let of_one = |error: &Self| error.reason().len() + error.0.details.values().map(of_value).sum::<usize>();
        self.chain().map(|error| size_of::<Inner>() + of_one(error)).sum()
    }

    /// The form in a failed request or simulated document, which starts with `root_cause`.
    pub fn to_json_with_root_cause(&self) -> Value {
        let mut json = self.to_json();
        if let Value::Object(fields) = &mut json {
            fields.shift_insert(0, "root_cause".into(), json!([self.own_fields()]));
        }
        json
    }

    fn own_fields(&self) -> Map<String, Value> {
        let head = [("type".into(), self.kind().into()), ("reason".into(), self.reason().into())];
        head.into_iter().chain(self.0.details.clone()).collect()
    }
}

/// The reason, its causes and the hint, on one line.
impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.reason())?;
        self.chain().skip(1).try_for_each(|cause| write!(out, ": {}", cause.reason()))?;
        match self.chain().find_map(|error| error.text("hint")) {
            Some(hint) => write!(out, " ({hint})"),
            None => Ok(()),
        }
    }
}

impl std::error::Error for Error {}

impl serde::Serialize for Error {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_json().serialize(serializer)
    }
}

/// Blames an option for any error: `Regex::java(..).for_option("pattern")?`.
pub trait ForOption<T> {
    /// Turns the error into [`Error::in_option`].
    fn for_option(self, option: &str) -> Result<T, Error>;
}

impl<T, E: fmt::Display> ForOption<T> for Result<T, E> {
    fn for_option(self, option: &str) -> Result<T, Error> {
        self.map_err(|error| Error::in_option(option, error))
    }
}

/// The name among `known` that `given` is most likely a misspelling of.
pub fn nearest<'k>(given: &str, known: impl IntoIterator<Item = &'k str>) -> Option<&'k str> {
    const LONGEST_NAME: usize = 100;
    const ALIKE: f64 = 0.8;
    let given = &given[..given.floor_char_boundary(LONGEST_NAME)];
    let scored = known.into_iter().map(|name| (strsim::jaro_winkler(given, name), name));
    scored.filter(|(score, _)| *score >= ALIKE).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name)
}
