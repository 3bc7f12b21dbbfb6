use super::*;

const EXTENDED: Options = Options {
    extglob: true,
    ignore_case: false,
    pathname: false,
    period: false,
    no_escape: false,
    leading_dir: false,
    bytes: false,
};

#[test]
fn matches_as_bash_does() {
    let cases = [
        ("*.t?t", "中.txt", true),
        ("?", "中", true),
        ("[!a-c]*", "b", false),
        ("[]-]", "-", true),
        ("[[:upper:]x]", "É", true),
        ("[a", "[a", true),
        (r"\*", "a", false),
        ("+(ab|c)d", "abcabd", true),
        ("!(*.c|*.h)", "x.c", false),
        ("a!(b)c", "abbc", true),
        ("!(!(a))", "a", true),
        ("@(a", "@(a", true),
    ];
    for (pattern, text, expected) in cases {
        assert_eq!(matches(pattern.as_bytes(), text.as_bytes(), EXTENDED), expected, "{pattern}");
    }
    let path = Options { pathname: true, period: true, ..EXTENDED };
    assert!(matches(b"*/.*", b"a/.b", path) && !matches(b"*/*", b"a/.b", path) && !matches(b"*", b"a/b", path));
    assert!(!matches(b"*.c", b".c", Options { period: true, ..EXTENDED }));
    assert!(!matches(b"*(*(*(*(a*))))*a*a*a*a*a*a*b", &[b'a'; 500], EXTENDED));
}

#[test]
fn pieces_agree_with_the_automaton() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut random =
        |pieces: &[&str]| -> String { (0..rng.usize(..7)).map(|_| pieces[rng.usize(..pieces.len())]).collect() };
    for _ in 0..5000 {
        let (pattern, text) = (random(&["a", "é", "*", "*", "?", "[!a]"]), random(&["a", "é", "b"]));
        let results = |pattern: &str| {
            let (glob, text) = (Glob::new(pattern.as_bytes(), EXTENDED), text.as_bytes());
            let ends = [Length::Shortest, Length::Longest]
                .map(|length| (glob.match_prefix(text, length), glob.match_suffix(text, length)));
            (glob.is_match(text), ends, glob.find_at(text, 0))
        };
        assert_eq!(results(&pattern), results(&format!("@({pattern})")), "{pattern} on {text}");
        let noise = random(&["[", "]", "!(", "*(", ")", "|", "\\", "-", "[:", ":]", "[.", ".]", "é"]);
        assert!(matches(
            &{
                let mut escaped = Vec::new();
                push_escaped(&mut escaped, noise.as_bytes());
                escaped
            },
            noise.as_bytes(),
            EXTENDED
        ));
        results(&noise);
    }
}
