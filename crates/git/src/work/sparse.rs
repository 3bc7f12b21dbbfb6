//! Which files a sparse checkout holds.

use sunaba_text::ignore::{Dialect, Rules};

use crate::prelude::*;

pub struct Sparse(Rules);

impl Sparse {
    pub fn of(repo: &Repo) -> Result<Option<Self>> {
        let patterns = if repo.config().is_on("core.sparsecheckout") {
            repo.read_optional(&cat!(repo.git_dir, "/info/sparse-checkout"))?
        } else {
            None
        };
        Ok(patterns.map(|text| Self(Rules::parse(&text, Dialect::Git, false))))
    }

    /// The rule for the file decides, or else that for the nearest directory above it.
    pub fn includes(&self, path: &[u8]) -> bool {
        let above = || ancestors(path).rev().find_map(|directory| self.0.matched(directory, true));
        self.0.matched(path, false).or_else(above).is_some_and(|rule| !rule.negated)
    }
}
