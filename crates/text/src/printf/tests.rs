use super::*;

fn format(spec: &str, push: impl Fn(&Spec, &mut Vec<u8>)) -> String {
    let mut out = Vec::new();
    push(&Spec::parse(spec.as_bytes()).unwrap().0, &mut out);
    String::from_utf8(out).unwrap()
}

#[test]
fn integers_print_as_in_c() {
    let cases =
        [("+05d", 42, "+0042"), ("-6.3d", -7, "-007  "), ("#06x", 255, "0x00ff"), ("#o", 8, "010"), (".0d", 0, "")];
    for (spec, value, expected) in cases {
        assert_eq!(format(spec, |spec, out| spec.push_signed(out, value)), expected);
    }
    assert_eq!(Spec::parse(b"99999999999d"), Err(Error::TooWide));
}

#[test]
fn long_doubles_print_as_in_bash() {
    let cases = [
        (".25f", "0.1", "0.1000000000000000000013553"),
        (".0f", "9007199254740993", "9007199254740993"),
        (".0f", "2.5", "2"),
        ("g", "999999.5", "1e+06"),
        ("g", "0.0001", "0.0001"),
        ("#g", "100", "100.000"),
        ("g", "0", "0"),
        ("012.2E", "-1e4000", "-01.00E+4000"),
        ("a", "1", "0x8p-3"),
        ("05f", "inf", "  inf"),
    ];
    for (spec, text, expected) in cases {
        let value = LongDouble::parse_prefix(text.as_bytes()).0;
        assert_eq!(format(spec, |spec, out| spec.push_long_double(out, value)), expected);
    }
    assert_eq!(format("a", |spec, out| spec.push_float(out, 0.1)), "0x1.999999999999ap-4");
}

#[test]
fn doubles_have_the_digits_that_rust_gives() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let value = if rng.bool() { f64::from_bits(rng.u64(..0x7ff << 52)) } else { f64::from(rng.u16(..)) / 80.0 };
        let precision = rng.usize(..25);
        let ours = |letter| format(&format!(".{precision}{letter}"), |spec, out| spec.push_float(out, value));
        assert_eq!(ours('f'), format!("{value:.precision$}"));
        assert_eq!(ours('e').split('e').next(), format!("{value:.precision$e}").split('e').next());
        assert_eq!(LongDouble::parse_prefix(format!("{value:.30e}").as_bytes()).0.to_f64(), value);
    }
}
