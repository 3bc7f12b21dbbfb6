//! `+refs/heads/*:refs/remotes/origin/*` and its like.

use crate::prelude::*;

#[derive(Clone, Default)]
pub struct Refspec {
    pub is_forced: bool,
    pub excludes: bool,
    pub from: String,
    pub to: Option<String>,
}

impl Refspec {
    pub fn parse(text: &str) -> Result<Self> {
        let rest = text.trim_start_matches(['+', '^']);
        let (from, to) = rest.rsplit_once(':').map_or((rest, None), |(from, to)| (from, Some(to)));
        if to.is_some_and(|to| {
            to.contains('*') != from.contains('*') || !(to.is_empty() || is_ref_name(&to.replacen('*', "x", 1)))
        }) {
            die!("invalid refspec '", text, "'");
        }
        Ok(Self {
            is_forced: text.starts_with('+'),
            excludes: text.starts_with('^'),
            from: from.to_owned(),
            to: to.filter(|to| !to.is_empty()).map(str::to_owned),
        })
    }

    /// The words of a command line, where `tag NAME` stands for that tag.
    pub fn parse_all(words: &[String]) -> Result<Vec<Self>> {
        let (mut specs, mut words) = (Vec::new(), words.iter());
        while let Some(word) = words.next() {
            let tag = (word == "tag")
                .then(|| words.next())
                .flatten()
                .map(|name| format!("refs/tags/{name}:refs/tags/{name}"));
            specs.push(Self::parse(tag.as_ref().unwrap_or(word))?);
        }
        Ok(specs)
    }

    pub fn is_pattern(&self) -> bool {
        self.from.contains('*')
    }

    /// Where a ref goes that the pattern matches.
    pub fn map(&self, name: &str) -> Option<String> {
        crate::refs::map_refspec(&self.from, self.to.as_ref().unwrap_or(&self.from), name)
    }
}
