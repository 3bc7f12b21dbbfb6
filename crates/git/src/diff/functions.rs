//! Which lines start a function, for the headings of hunks.

use sunaba_text::regex::{Dialect, Regex};

use crate::prelude::*;

const DECLARATION: &str = "!^[ \t]*(catch|do|for|if|instanceof|new|return|switch|throw|while)
^[ \t]*(([a-z-]+[ \t]+)*(class|enum|interface|record)[ \t]+.*)$
^[ \t]*(([A-Za-z_<>&][][?&<>.,A-Za-z_0-9]*[ \t]+)+[A-Za-z_][A-Za-z_0-9]*[ \t]*\\([^;]*)$";

/// For each value of the `diff` attribute, expressions on lines of their own. One after `!` rules a line out.
const DRIVERS: [(&str, &str); 15] = [
    ("css", "![:;][[:space:]]*$\n^[:[@.#]?[_A-Za-z0-9].*$"),
    ("perl", "^package .*\n^(sub [[:alnum:]_':]+[^;]*)$\n^=head[0-9] .*"),
    ("kotlin", "^[ \t]*(([a-z]+[ \t]+)*(fun|class|interface)[ \t]+.*)$"),
    ("tex", "^(\\\\((sub)*section|chapter|part)\\*?\\{.*)$"),
    ("python", "^[ \t]*((class|(async[ \t]+)?def)[ \t].*)$"),
    ("ruby", "^[ \t]*((class|module|def)[ \t].*)$"),
    ("golang", "^[ \t]*(func[ \t]*.*|type[ \t].*(struct|interface)[ \t]*\\{?)"),
    (
        "rust",
        "^[ \t]*((pub(\\([^)]+\\))?[ \t]+)?((async|const|unsafe|extern[ \t]+\"[^\"]+\")[ \t]+)?(struct|enum|union|mod|trait|fn|impl|macro_rules!)[< \t]+[^;]*)$",
    ),
    ("markdown", "^ {0,3}#{1,6}[ \t].*"),
    ("html", "^[ \t]*(<[Hh][1-6]([ \t].*)?>.*)$"),
    (
        "php",
        "^[ \t]*(((public|protected|private|static|abstract|final)[ \t]+)*(function|class|enum|interface|trait).*)$",
    ),
    ("bash", "^[ \t]*((function[ \t]+[A-Za-z_][A-Za-z0-9_]*|[A-Za-z_][A-Za-z0-9_]*[ \t]*\\([ \t]*\\)).*)$"),
    ("cpp", "!^[ \t]*[A-Za-z_][A-Za-z_0-9]*:[[:space:]]*($|/[/*])\n^((::[[:space:]]*)?[A-Za-z_].*)$"),
    ("java", DECLARATION),
    ("csharp", DECLARATION),
];

/// With no expressions, a function starts at any line that begins with a letter, `_` or `$`.
#[derive(Default)]
pub struct Functions(Vec<(Regex, bool)>);

impl Functions {
    pub fn of(repo: &Repo, path: &[u8]) -> Result<Self> {
        let found = repo.attributes_of(path)?;
        let Some(driver) = found.value("diff") else { return Ok(Self::default()) };
        let built_in = || DRIVERS.iter().find(|known| known.0 == driver).map(|known| known.1.to_owned());
        let patterns = repo.config().text(&format!("diff.{driver}.xfuncname")).or_else(built_in).unwrap_or_default();
        Self::matching(&patterns)
    }

    pub fn matching(patterns: &str) -> Result<Self> {
        let compile = |line: &str| {
            Ok((Regex::new(line.trim_start_matches('!').as_bytes(), Dialect::Extended)?, !line.starts_with('!')))
        };
        patterns.lines().map(compile).collect::<Result<_>>().map(Self)
    }

    pub fn heading<'a>(&self, line: &'a [u8]) -> Option<&'a [u8]> {
        let text = if self.0.is_empty() {
            line.first().filter(|&&byte| byte.is_ascii_alphabetic() || b"_$".contains(&byte)).map(|_| line)?
        } else {
            let line = chomp(line).strip_suffix(b"\r").unwrap_or(chomp(line));
            let (groups, accepts) =
                self.0.iter().find_map(|(regex, accepts)| Some((regex.captures(line).ok()??, *accepts)))?;
            &line[groups.get(1).or(groups.get(0)).filter(|_| accepts)?]
        };
        let text = text[..text.len().min(80)].trim_ascii_end();
        Some(&text[..str::from_utf8(text).map_or_else(|error| error.valid_up_to(), str::len)])
    }
}
