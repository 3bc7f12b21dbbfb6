//! `+refs/heads/*:refs/remotes/origin/*` and its like.

pub use gix_refspec::parse::Operation;

use crate::prelude::*;

#[derive(Clone, Default)]
pub struct Refspec {
    pub is_forced: bool,
    pub excludes: bool,
    pub from: String,
    pub to: Option<String>,
}

impl Refspec {
    pub fn parse(text: &str, operation: Operation) -> Result<Self> {
        let spec = gix_refspec::parse(text.into(), operation).map_err(|_| fatal!("invalid refspec '", text, "'"))?;
        Ok(Self {
            is_forced: text.starts_with('+'),
            excludes: text.starts_with('^'),
            from: spec.source().map(|name| string(name)).unwrap_or_default(),
            to: spec.destination().map(|name| string(name)),
        })
    }

    /// The words of a command line, where `tag NAME` stands for that tag.
    pub fn parse_all(words: &[String], operation: Operation) -> Result<Vec<Self>> {
        let (mut specs, mut words) = (Vec::new(), words.iter());
        while let Some(word) = words.next() {
            let tag = (word == "tag")
                .then(|| words.next())
                .flatten()
                .map(|name| format!("refs/tags/{name}:refs/tags/{name}"));
            specs.push(Self::parse(tag.as_ref().unwrap_or(word), operation)?);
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
