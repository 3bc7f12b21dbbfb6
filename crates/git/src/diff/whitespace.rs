//! The white space that `diff --check` and `apply` object to.

use crate::color::paint;
use crate::prelude::*;
use crate::work::attributes::State;

/// The words of `core.whitespace` that are in force.
pub struct Rules(HashSet<String>);

impl Rules {
    pub fn of(repo: &Repo, path: &[u8]) -> Result<Self> {
        let words = match repo.attributes_of(path)?.get("whitespace") {
            State::Unset => return Ok(Self(HashSet::default())),
            State::Set => "indent-with-non-tab".to_owned(),
            State::Value(words) => words.clone(),
            State::Unspecified => repo.config().text("core.whitespace").unwrap_or_default(),
        };
        let words = format!("trailing-space,space-before-tab,{words}")
            .replace("-trailing-space", "-blank-at-eol,-blank-at-eof");
        let mut rules = HashSet::default();
        for word in words.replace("trailing-space", "blank-at-eol,blank-at-eof").split([',', ' ']) {
            match word.strip_prefix('-') {
                Some(word) => rules.remove(word),
                None => rules.insert(word.to_owned()),
            };
        }
        Ok(Self(rules))
    }

    pub fn has(&self, rule: &str) -> bool {
        self.0.contains(rule)
    }

    pub fn allow_cr(&mut self) {
        self.0.insert("cr-at-eol".to_owned());
    }

    /// A line as its indentation, its text, the bad space after that, and its end.
    fn split<'a>(&self, line: &'a [u8]) -> [&'a [u8]; 4] {
        let body = chomp(line).strip_suffix(b"\r").filter(|_| self.has("cr-at-eol")).unwrap_or(chomp(line));
        let text = if self.has("blank-at-eol") { body.trim_ascii_end() } else { body };
        let indent = text.iter().take_while(|byte| b" \t".contains(byte)).count();
        [&text[..indent], &text[indent..], &body[text.len()..], &line[body.len()..]]
    }

    /// What is wrong with an added line, or nothing.
    pub fn faults(&self, line: &[u8]) -> String {
        let [indent, _, trailing, _] = self.split(line);
        let faults = [
            (!trailing.is_empty(), "trailing whitespace"),
            (self.has("space-before-tab") && indent.contains_str(" \t"), "space before tab in indent"),
            (self.has("indent-with-non-tab") && indent.ends_with(b"        "), "indent with spaces"),
            (self.has("tab-in-indent") && indent.contains(&b'\t'), "tab in indent"),
        ];
        faults.iter().filter(|fault| fault.0).map(|fault| fault.1).collect::<Vec<_>>().join(", ")
    }

    pub fn fixed(&self, line: &[u8]) -> Vec<u8> {
        let [indent, text, _, end] = self.split(line);
        if !self.has("space-before-tab") || !indent.contains_str(" \t") {
            return cat!(indent, text, end);
        }
        let (tabs, spaces) = indent.split_at(indent.rfind_byte(b'\t').map_or(0, |tab| tab + 1));
        cat!(tabs.replace("        ", "\t").replace(" ", ""), spaces, text, end)
    }

    /// An added line in green, with its faults on red.
    pub fn painted(&self, line: &[u8]) -> Vec<u8> {
        let [indent, text, trailing, end] = self.split(line);
        let (tabs, spaces) = indent.split_at(indent.rfind_byte(b'\t').map_or(0, |tab| tab + 1));
        let part = |codes, text: &[u8]| (!text.is_empty()).then(|| paint(true, codes, &text));
        let tabs: Vec<u8> = tabs
            .split_inclusive(|&byte| byte == b'\t')
            .flat_map(|run| cat!(part("41", &run[..run.len() - 1]), "\t"))
            .collect();
        cat!(tabs, part("32", &cat!(spaces, text)), part("41", trailing), end)
    }

    /// Where the blank lines at the end of `new` start, if there are more of them than in `old`.
    pub fn new_blank_end(&self, old: &[&[u8]], new: &[&[u8]]) -> Option<usize> {
        let blanks = |lines: &[&[u8]]| lines.iter().rev().take_while(|line| line.trim_ascii().is_empty()).count();
        (self.has("blank-at-eof") && blanks(new) > blanks(old)).then(|| new.len() - blanks(new))
    }
}
