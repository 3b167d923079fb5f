//! Patterns such as `#,##0.00`: Java's `DecimalFormat`.

use super::decimal::{Context, Decimal, DecimalError, Rounding};

/// What stands between groups of digits, and before the decimals.
#[derive(Clone, Copy)]
pub struct Separators {
    pub group: char,
    pub point: char,
}

impl Separators {
    /// Those of a language; English ones if it is not known.
    pub fn of(language: &str) -> Self {
        let (group, point) = match language {
            "da" | "de" | "el" | "es" | "id" | "it" | "nl" | "pt" | "ro" | "tr" | "vi" => ('.', ','),
            "bg" | "cs" | "fi" | "hu" | "nb" | "no" | "pl" | "ru" | "sk" | "sv" | "uk" => ('\u{a0}', ','),
            "fr" => ('\u{202f}', ','),
            _ => (',', '.'),
        };
        Self { group, point }
    }

    /// A number's digits, the whole ones in groups of `group_size` unless that is zero.
    pub fn join(self, whole: &str, fraction: &str, group_size: usize) -> String {
        let mut text = String::new();
        for (index, digit) in whole.char_indices() {
            text.extend((index > 0 && (whole.len() - index).checked_rem(group_size) == Some(0)).then_some(self.group));
            text.push(digit);
        }
        text.extend((!fraction.is_empty()).then_some(self.point));
        text + fraction
    }
}

/// How numbers are written and read.
#[derive(Clone, Copy)]
pub struct NumberPattern<'p> {
    /// What stands before and after the digits, still quoted.
    positive: [&'p str; 2],
    negative: Option<[&'p str; 2]>,
    pub least_whole: usize,
    pub least_decimals: usize,
    pub most_decimals: usize,
    pub group_size: usize,
    pub is_grouped: bool,
    /// The least digits of the exponent, if there is one.
    exponent_digits: Option<usize>,
    /// Two for a percentage.
    shift: i64,
    pub rounding: Rounding,
    pub separators: Separators,
}

/// The characters of `pattern` that are not in quotes.
fn unquoted(pattern: &str) -> impl Iterator<Item = (usize, char)> {
    let mut is_quoted = false;
    pattern.char_indices().filter(move |(_, letter)| {
        is_quoted ^= *letter == '\'';
        !is_quoted
    })
}

/// The digits of a pattern, and the text around them.
fn sections(pattern: &str) -> (&str, [&str; 2]) {
    let start = unquoted(pattern).find(|(_, letter)| "#0,.".contains(*letter)).map_or(pattern.len(), |(at, _)| at);
    let after_digits = pattern[start..].trim_start_matches(['#', '0', ',', '.']);
    let exponent = after_digits.strip_prefix("E0").map(|rest| rest.trim_start_matches('0'));
    let suffix = exponent.unwrap_or(after_digits);
    (&pattern[start..pattern.len() - suffix.len()], [&pattern[..start], suffix])
}

fn literal(affix: &str) -> String {
    affix.split("''").map(|piece| piece.replace('\'', "")).collect::<Vec<_>>().join("'")
}

impl<'p> NumberPattern<'p> {
    /// Reads a pattern; `None` if it is malformed.
    pub fn new(pattern: &'p str, separators: Separators) -> Option<Self> {
        let end = unquoted(pattern).find(|(_, letter)| *letter == ';').map_or(pattern.len(), |(at, _)| at);
        let (digits, positive) = sections(&pattern[..end]);
        let (digits, exponent) = digits.split_once('E').map_or((digits, None), |(digits, zeros)| (digits, Some(zeros)));
        let (whole, decimals) = digits.split_once('.').unwrap_or((digits, ""));
        if decimals.contains(['.', ',']) || decimals.contains("#0") || whole.contains("0#") || whole.ends_with(',') {
            return None;
        }
        let shift_of = |(_, letter)| [('%', 2), ('‰', 3)].into_iter().find(|(sign, _)| *sign == letter);
        // `#.##` is taken for `0.##`.
        let implies_zero = !digits.contains('0') && digits.contains('.') && !whole.is_empty();
        Some(Self {
            positive,
            negative: pattern.get(end + 1..).filter(|rest| !rest.is_empty()).map(|rest| sections(rest).1),
            least_whole: whole.matches('0').count().max(implies_zero.into()),
            least_decimals: decimals.matches('0').count(),
            most_decimals: decimals.len(),
            group_size: whole.rsplit_once(',').map_or(0, |(_, last)| last.len()),
            is_grouped: whole.contains(','),
            exponent_digits: exponent.map(str::len),
            shift: unquoted(&pattern[..end]).find_map(shift_of).map_or(0, |(_, shift)| shift),
            rounding: Rounding::HalfEven,
            separators,
        })
    }

    fn affixes(&self, is_negative: bool) -> [String; 2] {
        match (is_negative, self.negative) {
            (true, Some(own)) => own.map(literal),
            (true, None) => [format!("-{}", literal(self.positive[0])), literal(self.positive[1])],
            (false, _) => self.positive.map(literal),
        }
    }

    /// Whether `number` can be written without rounding.
    pub fn holds(&self, number: &Decimal) -> bool {
        match self.exponent_digits {
            Some(_) => number.precision() <= (self.least_whole + self.most_decimals) as i64,
            None => number.scale - self.shift <= self.most_decimals as i64,
        }
    }

    /// The text for `number`. The sign is given apart, since a double's zero has one.
    pub fn print(&self, number: Decimal, is_negative: bool) -> Result<String, DecimalError> {
        let (mut number, mut exponent) = (number.shifted(self.shift), String::new());
        if let Some(width) = self.exponent_digits {
            let precision = (self.least_whole + self.most_decimals).max(1) as i64;
            number = number.rounded(Context { precision, rounding: self.rounding })?;
            let power = if number.digits() == "0" { 0 } else { number.exponent() + 1 - self.least_whole as i64 };
            exponent = format!("E{}{:0width$}", if power < 0 { "-" } else { "" }, power.abs());
            number = number.shifted(-power);
        }
        let scale = number.scale.min(self.most_decimals as i64);
        let (whole, decimals) = number.with_scale(scale, self.rounding)?.whole_and_fraction()?;
        let decimals = format!("{:0<1$}", decimals.trim_end_matches('0'), self.least_decimals);
        let whole = format!("{:0>1$}", whole.trim_start_matches('0'), self.least_whole.max(decimals.is_empty().into()));
        let digits = self.separators.join(&whole, &decimals, if self.is_grouped { self.group_size } else { 0 });
        let [prefix, suffix] = self.affixes(is_negative);
        Ok([prefix, digits, exponent, suffix].concat())
    }

    /// The number that `text` starts with.
    pub fn read(&self, text: &str) -> Option<Decimal> {
        [true, false].into_iter().find_map(|is_negative| {
            let [prefix, suffix] = self.affixes(is_negative);
            let mut rest = text.strip_prefix(&prefix)?;
            let mut number = String::from(if is_negative { "-" } else { "" });
            let mut take = |rest: &mut &str, lead: &str, skipped: Option<char>| {
                let end = rest.find(|letter: char| !letter.is_ascii_digit() && Some(letter) != skipped);
                let (digits, after) = rest.split_at(end.unwrap_or(rest.len()));
                number.extend(lead.chars().chain(digits.chars().filter(char::is_ascii_digit)));
                *rest = after;
            };
            take(&mut rest, "", self.is_grouped.then_some(self.separators.group));
            if let Some(decimals) = rest.strip_prefix(self.separators.point) {
                rest = decimals;
                take(&mut rest, ".", None);
            }
            for lead in ["E-", "E"] {
                if let Some(power) = rest.strip_prefix(lead).filter(|power| power.starts_with(char::is_numeric)) {
                    rest = power;
                    take(&mut rest, lead, None);
                }
            }
            Some(Decimal::parse(&number).ok().filter(|_| rest.starts_with(&suffix))?.shifted(-self.shift))
        })
    }
}
