use super::date::{Formats, locale_of, print, read, zone_of};
use crate::java::time::{Locale, OutputFormat, Zone};
use crate::pipeline::Mismatch;
use crate::processors::opensearch;
use crate::processors::prelude::*;

#[derive(Deserialize, JsonSchema)]
struct Options {
    /// The field that holds the date.
    field: FieldPath,
    /// The unit to round down to: `y`, `M`, `w`, `d`, `h`, `m` or `s`.
    date_rounding: Template,
    /// What the index's name starts with.
    index_name_prefix: Option<Template>,
    /// Formats of the field, as for `date`, of which the last that fits wins; by default `yyyy-MM-dd'T'HH:mm:ss.SSSXX`.
    date_formats: Option<Vec<String>>,
    /// The zone of a text that names none, and of the date in the name; by default UTC.
    timezone: Option<String>,
    /// The language of the names of months and days; by default English.
    locale: Option<String>,
    /// The format of the date in the name; by default `yyyy-MM-dd`.
    index_name_format: Option<Template>,
}

const DEFAULT_NAME_FORMAT: &str = "yyyy-MM-dd";

struct DateIndexName {
    options: Options,
    formats: Formats,
    zone: Zone,
    locale: Locale,
    /// `None` if it has to be compiled for each document.
    name_format: Option<OutputFormat>,
    index: FieldPath,
}

fn build(mut options: Options, env: &mut Env<'_>) -> Result<DateIndexName, Error> {
    let formats = options.date_formats.take().unwrap_or_else(|| vec!["yyyy-MM-dd'T'HH:mm:ss.SSSXX".into()]);
    let name_format = options.index_name_format.as_ref().map_or(Some(DEFAULT_NAME_FORMAT), Template::as_literal);
    let is_english = options.locale.as_deref().is_none_or(|tag| opensearch::dates::note_locale(Some(tag), env));
    opensearch::dates::note_output_format(name_format.unwrap_or(DEFAULT_NAME_FORMAT), env);
    let has_zone_name = opensearch::dates::has_zone_name(formats.iter().map(String::as_str));
    env.differs_if(has_zone_name, "OpenSearch has other names for zones");
    Ok(DateIndexName {
        formats: Formats::new(formats, is_english, "date_formats", env),
        zone: zone_of(options.timezone.as_deref().unwrap_or("Z"))
            .map_err(|failure| Error::in_option("timezone", failure.message()))?,
        locale: locale_of(options.locale.as_deref().unwrap_or_default())
            .map_err(|failure| Error::in_option("locale", failure.message()))?,
        name_format: name_format.and_then(|format| OutputFormat::compile(format).ok()),
        index: FieldPath::new("_index"),
        options,
    })
}

impl Processor for DateIndexName {
    fn run<'a>(&'a self, doc: &Document<'a>) -> Result<Flow, Failure<'a>> {
        let Self { options, zone, locale, .. } = self;
        let (value, text) = read(doc, &options.field)?;
        let moment = self.formats.attempts(text, *zone, *locale, doc.now()).rev().find_map(|(_, read)| read.ok());
        let moment = moment.ok_or_else(|| self.formats.failure(value, text, *zone, *locale, doc))?;
        let render = |template: &'a Option<Template>, default| {
            template.as_ref().map_or(Ok(default), |template| template.render(doc))
        };
        let (prefix, format) =
            (render(&options.index_name_prefix, "")?, render(&options.index_name_format, DEFAULT_NAME_FORMAT)?);
        let compiled = match &self.name_format {
            Some(compiled) => compiled,
            None => &OutputFormat::compile(format).map_err(|error| failure!(ILLEGAL_ARGUMENT, "{error}"))?,
        };
        let (date, rounding) = (print(compiled, moment, *locale, doc.arena())?, options.date_rounding.render(doc)?);
        let zone: &dyn std::fmt::Display = if *zone == Zone::UTC { &"UTC" } else { zone };
        doc.set(
            &self.index,
            doc.arena().format(format_args!("<{prefix}{{{date}||/{rounding}{{{format}|{zone}}}}}>"))?,
        )?;
        Ok(Flow::Continue)
    }

    fn diagnose<'a>(&'a self, doc: &Document<'a>) -> Vec<Mismatch> {
        read(doc, &self.options.field)
            .map(|(_, text)| self.formats.diagnose(text, self.zone, self.locale, doc.now()))
            .unwrap_or_default()
    }
}

pub fn spec() -> Spec {
    Spec::new("date_index_name", build)
        .doc("Sets `_index` to a date-math name, which Elasticsearch resolves to the index of the document's day, month or other period.")
        .example(Example {
            title: "One index a month",
            options: r#"{"field": "at", "index_name_prefix": "orders-", "date_rounding": "M"}"#,
            input: r#"{"at": "2025-05-17T10:00:00.000Z"}"#,
            expect: Ok(r#"{"at": "2025-05-17T10:00:00.000Z", "_index": "<orders-{2025-05-17||/M{yyyy-MM-dd|UTC}}>"}"#),
        })
}
