//! The Java exception classes that Elasticsearch's clients and pipelines can see.

/// The class of an error. It gives the `type` of an answer and decides which `catch` applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Exception(&'static Class);

#[derive(Debug, PartialEq, Eq)]
struct Class {
    name: &'static str,
    parent: Option<Exception>,
    status: u16,
}

macro_rules! class {
    ($name:literal, $parent:ident, $status:literal) => {
        Self(&Class { name: $name, parent: Some(Self::$parent), status: $status })
    };
}

impl Exception {
    pub const EXCEPTION: Self = Self(&Class { name: "java.lang.Exception", parent: None, status: 500 });
    /// A document ran out of time, memory or depth. No script can catch it and no handler can hide it.
    pub const LIMIT: Self = Self(&Class { name: "ingestd.LimitExceededException", parent: None, status: 400 });
    /// A script called a method that Elasticsearch has and ingestd lacks. Hiding that would give a different document.
    pub const NOT_SUPPORTED: Self = Self(&Class { name: "ingestd.NotSupportedException", parent: None, status: 400 });
    /// A document called a pipeline that is not at hand. It has not failed: it runs again, or in the cluster.
    pub const INTERRUPTED: Self = Self(&Class { name: "ingestd.InterruptedException", parent: None, status: 500 });

    pub const RUNTIME: Self = class!("java.lang.RuntimeException", EXCEPTION, 500);
    pub const ILLEGAL_ARGUMENT: Self = class!("java.lang.IllegalArgumentException", RUNTIME, 400);
    pub const ILLEGAL_STATE: Self = class!("java.lang.IllegalStateException", RUNTIME, 500);
    pub const NUMBER_FORMAT: Self = class!("java.lang.NumberFormatException", ILLEGAL_ARGUMENT, 400);
    pub const NULL_POINTER: Self = class!("java.lang.NullPointerException", RUNTIME, 500);
    pub const CLASS_CAST: Self = class!("java.lang.ClassCastException", RUNTIME, 500);
    pub const ARITHMETIC: Self = class!("java.lang.ArithmeticException", RUNTIME, 500);
    pub const UNSUPPORTED_OPERATION: Self = class!("java.lang.UnsupportedOperationException", RUNTIME, 500);
    pub const INDEX_OUT_OF_BOUNDS: Self = class!("java.lang.IndexOutOfBoundsException", RUNTIME, 500);
    pub const DATE_TIME: Self = class!("java.time.DateTimeException", RUNTIME, 500);
    pub const DATE_TIME_PARSE: Self = class!("java.time.format.DateTimeParseException", DATE_TIME, 500);
    pub const UNSUPPORTED_TEMPORAL_TYPE: Self =
        class!("java.time.temporal.UnsupportedTemporalTypeException", DATE_TIME, 500);
    pub const ZONE_RULES: Self = class!("java.time.zone.ZoneRulesException", DATE_TIME, 500);
    pub const JSON_PARSE: Self = class!("com.fasterxml.jackson.core.JsonParseException", EXCEPTION, 400);

    pub const ARRAY_INDEX_OUT_OF_BOUNDS: Self =
        class!("java.lang.ArrayIndexOutOfBoundsException", INDEX_OUT_OF_BOUNDS, 500);
    pub const STRING_INDEX_OUT_OF_BOUNDS: Self =
        class!("java.lang.StringIndexOutOfBoundsException", INDEX_OUT_OF_BOUNDS, 500);
    pub const ARRAY_STORE: Self = class!("java.lang.ArrayStoreException", RUNTIME, 500);
    pub const NEGATIVE_ARRAY_SIZE: Self = class!("java.lang.NegativeArraySizeException", RUNTIME, 500);
    pub const NO_SUCH_FIELD: Self = class!("java.lang.NoSuchFieldException", EXCEPTION, 500);
    pub const NO_SUCH_ELEMENT: Self = class!("java.util.NoSuchElementException", RUNTIME, 500);
    pub const EMPTY_STACK: Self = class!("java.util.EmptyStackException", RUNTIME, 500);
    pub const CONCURRENT_MODIFICATION: Self = class!("java.util.ConcurrentModificationException", RUNTIME, 500);
    pub const PATTERN_SYNTAX: Self = class!("java.util.regex.PatternSyntaxException", ILLEGAL_ARGUMENT, 400);
    pub const TEXT_PARSE: Self = class!("java.text.ParseException", EXCEPTION, 500);
    pub const ILLEGAL_FORMAT: Self = class!("java.util.IllegalFormatException", ILLEGAL_ARGUMENT, 400);
    pub const ILLEGAL_FORMAT_CONVERSION: Self =
        class!("java.util.IllegalFormatConversionException", ILLEGAL_FORMAT, 400);
    pub const MISSING_FORMAT_ARGUMENT: Self = class!("java.util.MissingFormatArgumentException", ILLEGAL_FORMAT, 400);
    pub const UNKNOWN_FORMAT_CONVERSION: Self =
        class!("java.util.UnknownFormatConversionException", ILLEGAL_FORMAT, 400);

    /// A script's loop went on too long. A script cannot catch it, but a handler can.
    pub const PAINLESS_ERROR: Self =
        Self(&Class { name: "org.elasticsearch.PainlessError", parent: None, status: 500 });
    /// A script's calls nested too deeply. A script cannot catch it, but a handler can.
    pub const STACK_OVERFLOW: Self = Self(&Class { name: "java.lang.StackOverflowError", parent: None, status: 500 });

    pub const X_CONTENT_PARSE: Self = class!("org.elasticsearch.XContentParseException", ILLEGAL_ARGUMENT, 400);
    pub const PARSE: Self = class!("org.elasticsearch.ParseException", RUNTIME, 400);
    pub const SCRIPT: Self = class!("org.elasticsearch.ScriptException", RUNTIME, 400);
    pub const FIND_MATCH: Self = class!("org.elasticsearch.dissect.FindMatch", ILLEGAL_ARGUMENT, 400);
    pub const FAIL_PROCESSOR: Self = class!("org.elasticsearch.FailProcessorException", RUNTIME, 500);
    pub const RESOURCE_NOT_FOUND: Self = class!("org.elasticsearch.ResourceNotFoundException", RUNTIME, 404);
}

impl Exception {
    /// The qualified Java name.
    pub fn class_name(self) -> &'static str {
        self.0.name
    }

    /// The Java name without its package.
    pub fn simple_name(self) -> &'static str {
        self.0.name.rsplit('.').next().unwrap_or_default()
    }

    /// The name in an answer's `type`, such as `illegal_argument_exception`.
    pub fn type_name(self) -> String {
        let mut name = String::new();
        for letter in self.simple_name().chars() {
            if letter.is_ascii_uppercase() && !name.is_empty() {
                name.push('_');
            }
            name.push(letter.to_ascii_lowercase());
        }
        name
    }

    /// The HTTP status that Elasticsearch gives it.
    pub fn status(self) -> u16 {
        self.0.status
    }

    /// Whether this is `ancestor` or one of its subclasses.
    pub fn is_a(self, ancestor: Self) -> bool {
        std::iter::successors(Some(self), |class| class.0.parent).any(|class| class.0.name == ancestor.0.name)
    }
}
