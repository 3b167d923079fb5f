//! Feeds the small text parsers arbitrary and nearly valid input. None may panic.

use proptest::prelude::*;

use super::*;
use crate::java::form_encoding;
use crate::java::regex::{Flags, GaveUp, Regex};

const PIECES: &str = concat!(
    r#"(CEF:0\|a\|b\|c\|d\|e\|f\||LEEF:2.0\|a\|b\|c\|d\||<14>|<14>1 - - - - - |Oct 11 22:14:15 )?"#,
    r#"(<script>|<!--|</|&#x|kb|a=|[ \t\n"'\\|\[\]<>&;:=,%+é1a-]){0,14}"#
);

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), cases: 3000, ..Default::default() })]

    #[test]
    fn parsers_never_panic(text in PIECES, trim: bool, separator in prop::sample::select(vec![',', ' ', 'é'])) {
        let _ = (byte_size::parse(&text), form_encoding::decode(&text), cef::parse(&text, |_, _| {}), cef::mac_address(&text));
        let _ = leef::Event::parse(&text).map(|event| event.attributes().count());
        if let Ok(message) = syslog::Message::parse(&text) {
            syslog::Element::read(message.structured_data).map(|(element, _)| element.parameters().count());
        }
        let mut stripped = String::new();
        html::strip(&text, &mut stripped).unwrap();
        let mut cells = csv_line::Cells::new(&text, csv_line::Dialect { separator, quote: '"', trim });
        prop_assert!(std::iter::from_fn(|| cells.read().ok()?).count() <= text.len());
        let [space, equals] = [" ", "="].map(|pattern| Regex::java(pattern, Flags::NONE).unwrap());
        key_value::split_outside_quotes(&text, &space, &equals, |pair| Ok::<_, GaveUp>(_ = key_value::unquote(pair))).unwrap();
    }
}
