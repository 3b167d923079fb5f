//! The English names and abbreviations of time zones, and the regions that Java takes them for.

use std::fmt;

use foldhash::HashMap;

use super::locale::prefix_length;
use super::zone::{Region, Zone, within_rules};
use crate::one_time::Lazy;

/// A region; its standard, summer and generic abbreviations; its name; and its word for summer time.
#[rustfmt::skip]
const NAMED: [(&str, [&str; 3], &str, &str); 32] = [
    ("America/New_York", ["EST", "EDT", "ET"], "Eastern", "Daylight"),
    ("America/Chicago", ["CST", "CDT", "CT"], "Central", "Daylight"),
    ("America/Denver", ["MST", "MDT", "MT"], "Mountain", "Daylight"),
    ("America/Los_Angeles", ["PST", "PDT", "PT"], "Pacific", "Daylight"),
    ("America/Juneau", ["AKST", "AKDT", "AKT"], "Alaska", "Daylight"),
    ("America/Halifax", ["AST", "ADT", "AT"], "Atlantic", "Daylight"),
    ("America/St_Johns", ["NST", "NDT", "NT"], "Newfoundland", "Daylight"),
    ("America/Sao_Paulo", ["BRT", "BRST", "BRT"], "Brasilia", "Summer"),
    ("Pacific/Honolulu", ["HST", "HDT", "HST"], "Hawaii-Aleutian", "Daylight"),
    ("Europe/Paris", ["CET", "CEST", "CET"], "Central European", "Summer"),
    ("Europe/Bucharest", ["EET", "EEST", "EET"], "Eastern European", "Summer"),
    ("Atlantic/Canary", ["WET", "WEST", "WET"], "Western European", "Summer"),
    ("Europe/London", ["GMT", "BST", "BT"], "British", "Summer"),
    ("Europe/Moscow", ["MSK", "MSD", "MSK"], "Moscow", "Summer"),
    ("Africa/Johannesburg", ["SAST", "SAST", "SAT"], "South Africa", "Summer"),
    ("Africa/Lagos", ["WAT", "WAST", "WAT"], "West Africa", "Summer"),
    ("Africa/Maputo", ["CAT", "CAST", "CAT"], "Central Africa", "Summer"),
    ("Africa/Nairobi", ["EAT", "EAT", "EAT"], "East Africa", "Summer"),
    ("Asia/Jerusalem", ["IST", "IDT", "IT"], "Israel", "Daylight"),
    ("Asia/Kolkata", ["IST", "IDT", "IT"], "India", "Daylight"),
    ("Asia/Dubai", ["GST", "GDT", "GT"], "Gulf", "Daylight"),
    ("Asia/Karachi", ["PKT", "PKST", "PKT"], "Pakistan", "Summer"),
    ("Asia/Singapore", ["SGT", "SGST", "SGT"], "Singapore", "Summer"),
    ("Asia/Hong_Kong", ["HKT", "HKST", "HKT"], "Hong Kong", "Summer"),
    ("Asia/Shanghai", ["CST", "CDT", "CT"], "China", "Daylight"),
    ("Asia/Seoul", ["KST", "KDT", "KT"], "Korean", "Daylight"),
    ("Asia/Tokyo", ["JST", "JDT", "JT"], "Japan", "Daylight"),
    ("Asia/Bangkok", ["ICT", "ICST", "ICT"], "Indochina", "Summer"),
    ("Australia/Perth", ["AWST", "AWDT", "AWT"], "Australian Western", "Daylight"),
    ("Australia/Adelaide", ["ACST", "ACDT", "ACT"], "Australian Central", "Daylight"),
    ("Australia/Sydney", ["AEST", "AEDT", "AET"], "Australian Eastern", "Daylight"),
    ("Pacific/Auckland", ["NZST", "NZDT", "NZT"], "New Zealand", "Daylight"),
];

/// More regions, each followed by abbreviations that are read as it.
const ABBREVIATED: &str = "Europe/Paris MEST Europe/Istanbul TRT Europe/Samara SAMT Atlantic/Azores AZOT AZOST \
    Atlantic/Cape_Verde CVT America/Argentina/Buenos_Aires ART ARST America/Santiago CLT CLST America/Bogota COT \
    America/Lima PET America/Caracas VET America/La_Paz BOT America/Asuncion PYT PYST America/Montevideo UYT \
    America/Guayaquil ECT America/Manaus AMT AMST America/Nuuk WGT WGST Asia/Tehran IRST IRDT Asia/Kabul AFT \
    Asia/Baku AZT Asia/Tbilisi GET Asia/Tashkent UZT Asia/Almaty ALMT Asia/Kathmandu NPT Asia/Dhaka BDT Asia/Yangon MMT \
    Asia/Kuching MYT BNT Asia/Jakarta WIB Asia/Makassar WITA Asia/Jayapura WIT Asia/Manila PHT Asia/Ulaanbaatar ULAT \
    Asia/Yekaterinburg YEKT Asia/Omsk OMST Asia/Novosibirsk NOVT Asia/Krasnoyarsk KRAT Asia/Irkutsk IRKT \
    Asia/Yakutsk YAKT Asia/Vladivostok VLAT Asia/Magadan MAGT Asia/Kamchatka PETT Indian/Mauritius MUT \
    Indian/Maldives MVT Australia/Eucla ACWST Australia/Lord_Howe LHST LHDT Pacific/Chatham CHAST CHADT \
    Pacific/Fiji FJT Pacific/Guam ChST Pacific/Pago_Pago SST Pacific/Honolulu HAST HADT Pacific/Port_Moresby PGT";

/// Java's `ZoneId.SHORT_IDS`, which `TimeZone` also knows.
#[rustfmt::skip]
const LEGACY_IDS: [(&str, &str); 28] = [
    ("ACT", "Australia/Darwin"), ("AET", "Australia/Sydney"), ("AGT", "America/Argentina/Buenos_Aires"),
    ("ART", "Africa/Cairo"), ("AST", "America/Anchorage"), ("BET", "America/Sao_Paulo"), ("BST", "Asia/Dhaka"),
    ("CAT", "Africa/Harare"), ("CNT", "America/St_Johns"), ("CST", "America/Chicago"), ("CTT", "Asia/Shanghai"),
    ("EAT", "Africa/Addis_Ababa"), ("ECT", "Europe/Paris"), ("IET", "America/Indiana/Indianapolis"),
    ("IST", "Asia/Kolkata"), ("JST", "Asia/Tokyo"), ("MIT", "Pacific/Apia"), ("NET", "Asia/Yerevan"),
    ("NST", "Pacific/Auckland"), ("PLT", "Asia/Karachi"), ("PNT", "America/Phoenix"), ("PRT", "America/Puerto_Rico"),
    ("PST", "America/Los_Angeles"), ("SST", "Pacific/Guadalcanal"), ("VST", "Asia/Ho_Chi_Minh"),
    ("EST", "-05:00"), ("MST", "-07:00"), ("HST", "-10:00"),
];

/// Java's three-letter ids of old, each with the id that it stands for.
pub fn legacy_ids() -> &'static [(&'static str, &'static str)] {
    &LEGACY_IDS
}

/// Which of a zone's names a pattern uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NameStyle {
    /// `Pacific Standard Time` rather than `PST`.
    pub is_long: bool,
    /// `Pacific Time` all year round.
    pub is_generic: bool,
}

/// Where two regions share an abbreviation, the first wins.
static ABBREVIATIONS: Lazy<HashMap<&str, &Region>> = Lazy::new(|| {
    let mut id = "";
    let more = ABBREVIATED.split(' ').filter_map(move |word| {
        let is_id = word.contains('/');
        id = if is_id { word } else { id };
        (!is_id).then_some((word, id))
    });
    let named = NAMED.iter().rev().flat_map(|(id, abbreviations, ..)| abbreviations.map(|word| (word, *id)));
    more.chain(named).filter_map(|(word, id)| Some((word, Region::named(id)?))).collect()
});

/// The region whose id or name is the longest that `text` starts with, and that length.
pub(super) fn read(text: &str, names: Option<NameStyle>, any_case: bool) -> Option<(Zone, usize)> {
    const LONGEST_ID: usize = 32;
    let is_long = names.is_some_and(|style| style.is_long);
    if let Some(found) = is_long.then(|| read_long_name(text, any_case)).flatten() {
        return Some(found);
    }
    let is_in_id = |byte: &u8| byte.is_ascii_alphanumeric() || b"/_+-".contains(byte);
    let word = text.bytes().take(LONGEST_ID).take_while(is_in_id).count();
    let abbreviations = (names.is_some() && !is_long).then(|| &*ABBREVIATIONS);
    (2..=word).rev().find_map(|length| {
        let word = &text[..length];
        let abbreviated = || match any_case {
            true => {
                abbreviations?.iter().find(|(known, _)| known.eq_ignore_ascii_case(word)).map(|(_, region)| *region)
            }
            false => abbreviations?.get(word).copied(),
        };
        Some((Zone::Region(abbreviated().or_else(|| Region::named(word))?), length))
    })
}

fn read_long_name(text: &str, any_case: bool) -> Option<(Zone, usize)> {
    let read = |id, words: &[&str]| {
        let length =
            words.iter().try_fold(0, |read, word| Some(read + prefix_length(&text[read..], word, any_case)?))?;
        Some((Zone::Region(Region::named(id)?), length))
    };
    let named = NAMED.iter().find_map(|&(id, _, name, summer)| {
        let seasonal = ["Standard", summer].into_iter().find_map(|season| read(id, &[name, " ", season, " Time"]));
        seasonal.or_else(|| read(id, &[name, " Time"]))
    });
    named
        .or_else(|| read("Etc/UTC", &["Coordinated Universal Time"]))
        .or_else(|| read("Etc/GMT", &["Greenwich Mean Time"]))
}

impl Zone {
    /// What the zone is called at a second since the epoch; `GMT+hh:mm` where it has no name.
    pub fn display_name(self, epoch_second: i64, style: NameStyle) -> impl fmt::Display {
        fmt::from_fn(move |out| {
            let region = match self {
                Self::Region(region) => Some(region),
                _ => Region::named(&self.to_string()),
            };
            let Some(region) = region else { return write!(out, "{self}") };
            let now = region.rules().to_offset_info(within_rules(epoch_second));
            let (abbreviation, is_summer) = (now.abbreviation(), now.dst().is_dst());
            let sharing = || NAMED.iter().find(|(_, abbreviations, ..)| abbreviations.contains(&abbreviation));
            match (NAMED.iter().find(|(id, ..)| *id == region.id()).or_else(sharing), style.is_long) {
                (_, true) if abbreviation == "UTC" => out.write_str("Coordinated Universal Time"),
                (_, true) if abbreviation == "GMT" => out.write_str("Greenwich Mean Time"),
                (Some((_, _, name, _)), true) if style.is_generic => write!(out, "{name} Time"),
                (Some((_, _, name, summer)), true) => {
                    write!(out, "{name} {} Time", if is_summer { summer } else { "Standard" })
                }
                (Some((_, [_, _, generic], ..)), false) if style.is_generic => out.write_str(generic),
                (Some((_, abbreviations, ..)), false) => out.write_str(abbreviations[usize::from(is_summer)]),
                (None, _) if abbreviation.starts_with(['+', '-']) => write!(out, "GMT{}", self.offset_at(epoch_second)),
                (None, _) => out.write_str(abbreviation),
            }
        })
    }
}
