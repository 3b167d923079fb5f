use crate::processors::prelude::*;
use crate::transforms::network::uri_parts;

#[derive(Deserialize, JsonSchema)]
struct UriParts {
    /// The field that holds the URI.
    field: FieldPath,
    /// The object that the parts replace.
    #[serde(default = "url")]
    target_field: FieldPath,
    /// Also keep the whole URI, as `original`.
    #[serde(default = "yes")]
    keep_original: bool,
    /// Remove `field` afterwards.
    #[serde(default)]
    remove_if_successful: bool,
    /// Do nothing if the field is missing or null.
    #[serde(default)]
    ignore_missing: bool,
}

fn url() -> FieldPath {
    FieldPath::new("url")
}

impl Processor for UriParts {
    fn run<'a>(&'a self, doc: &Document<'a>) -> Result<Flow, Failure<'a>> {
        let text = match doc.string(&self.field, self.ignore_missing)? {
            Some(text) => text,
            None if self.ignore_missing => return Ok(Flow::Continue),
            None => return Err(failure!(NULL_POINTER, "field [{}] is null, cannot parse URI", self.field)),
        };
        let parts = uri_parts(text, doc.arena())?;
        if self.keep_original {
            parts.insert("original", text);
        }
        if self.remove_if_successful && self.field.as_str() != self.target_field.as_str() {
            doc.remove(&self.field)?;
        }
        doc.set(&self.target_field, parts)?;
        Ok(Flow::Continue)
    }

    fn input(&self) -> Option<Input<'_>> {
        Some(Input::new(&self.field, self.ignore_missing))
    }
}

pub fn spec() -> Spec {
    Spec::of_options::<UriParts>("uri_parts")
        .dialect(Dialect::Elasticsearch)
        .doc("Splits a URI into its parts, with escapes decoded. A web address that breaks the rules, with a space for example, is split but not decoded.")
        .example(Example {
            title: "A full address",
            options: r#"{"field": "link", "keep_original": false, "remove_if_successful": true}"#,
            input: r#"{"link": "https://ann:pw@example.org:8443/a%20b/c.pdf?page=2#top"}"#,
            expect: Ok(r#"{"url": {"scheme": "https", "user_info": "ann:pw", "username": "ann", "password": "pw", "domain": "example.org", "port": 8443, "path": "/a b/c.pdf", "extension": "pdf", "query": "page=2", "fragment": "top"}}"#),
        })
        .example(Example {
            title: "A bare path must follow the rules",
            options: r#"{"field": "link"}"#,
            input: r#"{"link": "/two words"}"#,
            expect: Err("unable to parse URI [/two words]"),
        })
}
