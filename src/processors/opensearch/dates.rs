//! The date formats and locales for which ingestd cannot give OpenSearch's result.

use crate::java::time::{InputFormat, letter_runs, named_alternatives};
use crate::processors::prelude::*;

/// The named formats that read and print alike in both. Of the others, some take other texts and some print the
/// zone in another way, and `epoch_millis` loses its date.
const SAME_NAMES: [&str; 3] = ["iso8601", "strict_date_optional_time", "strict_date_optional_time_nanos"];

/// Notes what differs in a format for printing.
pub fn note_output_format(format: &str, env: &mut Env<'_>) {
    if env.follows_opensearch() {
        note_format(format, false, env);
        env.differs_if(has_zone_name([format]), "OpenSearch has other names for zones");
    }
}

/// Notes what differs in a format. `is_english` says that a locale is given for it.
pub fn note_format(format: &str, is_english: bool, env: &mut Env<'_>) {
    env.differs_if(InputFormat::compile(format).is_err(), "OpenSearch may know a date format that ingestd does not");
    let has_other_name = format == "TAI64N" || named_alternatives(format).any(|name| !SAME_NAMES.contains(&name));
    env.differs_if(has_other_name, "OpenSearch reads or prints this named date format in another way");
    for (letter, count) in letter_runs(format) {
        env.differs_if("YwWec".contains(letter), "OpenSearch counts weeks in another way");
        // Without a locale OpenSearch uses Java's root locale, which has no long names.
        let is_name = "vGB".contains(letter) || "MLEQqz".contains(letter) && count > 3;
        env.differs_if(is_name && !is_english, "OpenSearch has other names for months, days and zones");
    }
}

/// Whether one of the formats reads or prints the short name of a zone, such as `PST`.
pub fn has_zone_name<'f>(formats: impl IntoIterator<Item = &'f str>) -> bool {
    formats.into_iter().flat_map(letter_runs).any(|(letter, _)| letter == 'z')
}

/// Fails if `text` may have the short name of a zone. Java's root locale knows few of them, and the zone that an
/// ambiguous one stands for depends on the version of Java.
pub fn refuse_zone_name<'a>(text: &str) -> Result<(), Failure<'a>> {
    let mut capitals = text.split(|letter: char| !letter.is_ascii_uppercase()).filter(|run| run.len() > 1);
    if capitals.all(|run| matches!(run, "UTC" | "GMT" | "AM" | "PM")) {
        return Ok(());
    }
    Err(leave_to_opensearch("the name of a zone in a date"))
}

/// Notes a locale other than American English, and says whether it is that. `None` stands for a template.
pub fn note_locale(tag: Option<&str>, env: &mut Env<'_>) -> bool {
    let is_english = matches!(tag, Some("en" | "en-US" | "en_US"));
    env.differs_if(!is_english, "the names in dates depend on the cluster's Java in this locale");
    is_english
}
