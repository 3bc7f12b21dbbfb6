//! Globs with braces and `**`, and lists of them in the format of `.gitignore`.

use bstr::ByteSlice;
use sunaba_text::glob::{self, Glob};

type Patterns = Vec<Vec<u8>>;

const MAX_LENGTH: usize = 32 << 10;
/// The most text that the braces of one glob may expand to.
const MAX_EXPANSION: usize = 256 << 10;

/// One component of a glob.
enum Part {
    Name(Glob),
    /// `**`.
    AnyNames,
}

/// A glob over a relative path: one list of parts for each way of choosing among its braces.
pub(super) struct PathGlob(Vec<Vec<Part>>);

impl PathGlob {
    pub fn new(pattern: &[u8], ignore_case: bool) -> Result<Self, &'static str> {
        if pattern.len() > MAX_LENGTH {
            return Err("too long");
        }
        let options = glob::Options { ignore_case, ..glob::Options::default() };
        let compile = |pattern: &Vec<u8>| {
            let part = |name: &[u8]| if name == b"**" { Part::AnyNames } else { Part::Name(Glob::new(name, options)) };
            let mut parts: Vec<_> = components(pattern).map(part).collect();
            // `a/**` is what is inside `a`, not `a` itself.
            if matches!(parts.last(), Some(Part::AnyNames)) {
                parts.push(part(b"*"));
            }
            parts
        };
        Ok(Self(expand_braces(pattern)?.iter().map(compile).collect()))
    }

    pub fn is_match(&self, path: &[u8]) -> bool {
        self.0.iter().any(|parts| matches_parts(parts, path))
    }
}

fn matches_parts(parts: &[Part], path: &[u8]) -> bool {
    let (mut parts, mut names) = (parts.iter(), path.split(|&byte| byte == b'/'));
    // Only the latest `**` ever needs to take in another name.
    let mut retry = None;
    loop {
        match parts.next() {
            Some(Part::AnyNames) => retry = Some((parts.clone(), names.clone())),
            Some(Part::Name(glob)) if names.next().is_some_and(|name| glob.is_match(name)) => {}
            None if names.next().is_none() => return true,
            _ => {
                let Some((later_parts, later_names)) = &mut retry else { return false };
                if later_names.next().is_none() {
                    return false;
                }
                (parts, names) = (later_parts.clone(), later_names.clone());
            }
        }
    }
}

/// The length of the escape, bracket expression or byte that starts `text`.
fn token_len(text: &[u8]) -> Result<usize, &'static str> {
    Ok(match text {
        [b'\\'] => return Err("dangling '\\'"),
        [b'\\', ..] => 2,
        [b'[', b'!' | b'^', _, rest @ ..] | [b'[', _, rest @ ..] => {
            rest.find_byte(b']').map_or(1, |close| text.len() - rest.len() + close + 1)
        }
        _ => 1,
    })
}

/// Splits at each slash that is not within brackets.
fn components(pattern: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = Some(pattern);
    std::iter::from_fn(move || {
        let (text, mut end) = (rest?, 0);
        while text.get(end).is_some_and(|&byte| byte != b'/') {
            end += token_len(&text[end..]).unwrap_or(1);
        }
        rest = text.get(end + 1..);
        Some(&text[..end])
    })
}

fn expand_braces(mut pattern: &[u8]) -> Result<Vec<Vec<u8>>, &'static str> {
    let mut current = vec![Vec::new()];
    // For each open brace: what came before it, and its finished alternatives.
    let mut open: Vec<(Patterns, Patterns)> = Vec::new();
    let mut spent = 0;
    let mut spend = |bytes: usize| {
        spent = bytes.saturating_add(spent);
        if spent > MAX_EXPANSION { Err("too many alternatives") } else { Ok(()) }
    };
    while !pattern.is_empty() {
        let token;
        (token, pattern) = pattern.split_at(token_len(pattern)?);
        spend(token.len() * current.len())?;
        match (token, open.last_mut()) {
            (b"{", _) => open.push((std::mem::replace(&mut current, vec![Vec::new()]), Vec::new())),
            (b",", Some((_, finished))) => finished.extend(std::mem::replace(&mut current, vec![Vec::new()])),
            (b"}", _) => {
                let (heads, mut tails) =
                    open.pop().ok_or("unopened alternate group; missing '{' (maybe escape '}' with '[}]'?)")?;
                tails.append(&mut current);
                for (head, tail) in heads.iter().flat_map(|head| tails.iter().map(move |tail| (head, tail))) {
                    spend(head.len() + tail.len() + 1)?;
                    current.push([&head[..], tail].concat());
                }
            }
            _ => current.iter_mut().for_each(|text| text.extend_from_slice(token)),
        }
    }
    if open.is_empty() {
        Ok(current)
    } else {
        Err("unclosed alternate group; missing '}' (maybe escape '{' with '[{]'?)")
    }
}

/// The complaint about a malformed glob.
pub(super) fn glob_error(pattern: &[u8], problem: &str) -> String {
    format!("error parsing glob '{}': {problem}", pattern.as_bstr())
}

struct Rule {
    glob: PathGlob,
    negated: bool,
    /// Whether it is for the whole path, not the last name.
    anchored: bool,
    only_directories: bool,
}

/// The lines of an ignore file.
#[derive(Default)]
pub(super) struct Rules(Vec<Rule>);

impl Rules {
    pub fn add(&mut self, line: &[u8], ignore_case: bool) -> Result<(), String> {
        let text = if line.ends_with(b"\\ ") { line } else { line.trim_ascii_end() };
        if text.is_empty() || text.starts_with(b"#") {
            return Ok(());
        }
        let (text, negated) = text.strip_prefix(b"!").map_or((text, false), |text| (text, true));
        let (text, only_directories) = text.strip_suffix(b"/").map_or((text, false), |text| (text, true));
        let glob = PathGlob::new(text.strip_prefix(b"/").unwrap_or(text), ignore_case);
        let glob = glob.map_err(|problem| glob_error(line, problem))?;
        self.0.push(Rule { glob, negated, anchored: text.contains(&b'/'), only_directories });
        Ok(())
    }

    /// Whether any rule lacks a `!`.
    pub fn has_plain(&self) -> bool {
        self.0.iter().any(|rule| !rule.negated)
    }

    /// Whether the last rule that matches `path` lacks a `!`.
    pub fn verdict(&self, path: &[u8], is_dir: bool) -> Option<bool> {
        if self.0.is_empty() {
            return None;
        }
        let name = sunaba_vfs::path::basename(path);
        let applies = |rule: &&Rule| {
            (is_dir || !rule.only_directories) && rule.glob.is_match(if rule.anchored { path } else { name })
        };
        self.0.iter().rfind(applies).map(|rule| !rule.negated)
    }
}

#[cfg(test)]
mod tests {
    use super::PathGlob;

    fn random_text(random: &mut fastrand::Rng, pieces: &[&str], separator: &str) -> String {
        (0..random.usize(1..7)).map(|_| pieces[random.usize(..pieces.len())]).collect::<Vec<_>>().join(separator)
    }

    fn reference(parts: &[&str], names: &[&str]) -> bool {
        match parts {
            [] => names.is_empty(),
            ["**"] => !names.is_empty(),
            ["**", rest @ ..] => (0..=names.len()).any(|skipped| reference(rest, &names[skipped..])),
            [part, rest @ ..] => {
                names.first().is_some_and(|name| *part == "*" || part.contains(name)) && reference(rest, &names[1..])
            }
        }
    }

    #[test]
    fn agrees_with_exhaustive_search() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let pattern = random_text(&mut random, &["a", "b", "*", "**", "**", "{a,{b,d}}"], "/");
            let path = random_text(&mut random, &["a", "b", "c"], "/");
            let expected = reference(&pattern.split('/').collect::<Vec<_>>(), &path.split('/').collect::<Vec<_>>());
            let found = PathGlob::new(pattern.as_bytes(), false).map(|glob| glob.is_match(path.as_bytes()));
            assert_eq!(found, Ok(expected), "{pattern} on {path}");
        }
    }

    #[test]
    fn refuses_a_brace_bomb() {
        assert!(PathGlob::new("{a,b}".repeat(40).as_bytes(), false).is_err());
    }
}
