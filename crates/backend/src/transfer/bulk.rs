//! Many small things in one exchange, for a backend where each exchange is a round trip.

use std::collections::HashMap;

use crate::{DirEntry, Result};

/// A file up to this size travels with others. A larger one is worth its own round trips.
pub(super) const SMALL_BYTES: u64 = 256 << 10;
/// What the files of one bundle add up to, which is all held in memory.
pub const BUNDLE_BYTES: u64 = 4 << 20;
pub(super) const BUNDLE_FILES: usize = 2000;

/// A small file on its way in.
pub struct Parcel<'a> {
    /// Where it belongs. The directory exists.
    pub target: &'a str,
    /// Its permission bits.
    pub permissions: u32,
    /// All of it.
    pub data: Vec<u8>,
}

/// The calls that may give `None` or `false` have then changed nothing. The transfer goes on file by file, which also
/// finds the exact error.
pub trait Bulk {
    /// Makes each directory with its parents, then each link, given as its text and its path, in place of any file.
    fn lay_out(&self, directories: &[&str], links: &[(String, &str)]) -> Result<()>;

    /// Verifies the files, all of which are below `root`, and only then moves each into its place.
    fn put(&self, root: &str, files: &[Parcel<'_>]) -> Result<bool>;

    /// The entries of `root` and of each directory below it, by its path as [`posix::join`](crate::posix::join) makes it.
    fn list_tree(&self, root: &str) -> Result<Option<HashMap<String, Vec<DirEntry>>>>;

    /// The verified contents of each file.
    fn get(&self, paths: &[&str]) -> Result<Option<Vec<Vec<u8>>>>;
}

/// Splits `files` into bundles of small ones, and the rest.
pub(super) fn bundles<T>(files: Vec<T>, size: impl Fn(&T) -> u64) -> (Vec<Vec<T>>, Vec<T>) {
    let (small, large): (Vec<_>, Vec<_>) = files.into_iter().partition(|file| size(file) <= SMALL_BYTES);
    if small.len() == 1 {
        return (Vec::new(), small.into_iter().chain(large).collect());
    }
    let (mut bundles, mut bytes) = (Vec::<Vec<T>>::new(), 0);
    for file in small {
        bytes += size(&file);
        match bundles.last_mut() {
            Some(bundle) if bytes <= BUNDLE_BYTES && bundle.len() < BUNDLE_FILES => bundle.push(file),
            _ => {
                bytes = size(&file);
                bundles.push(vec![file]);
            }
        }
    }
    (bundles, large)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_goes_once_and_no_bundle_is_too_large() {
        let mut random = fastrand::Rng::with_seed(1);
        for limit in [2, 4096, SMALL_BYTES * 2] {
            let mut sizes: Vec<u64> = (0..random.usize(3000..6000)).map(|_| random.u64(..limit)).collect();
            let (bundles, large) = bundles(sizes.clone(), |&size| size);
            assert!(
                bundles.iter().all(|sizes| sizes.len() <= BUNDLE_FILES && sizes.iter().sum::<u64>() <= BUNDLE_BYTES)
            );
            let mut sent = [bundles.concat(), large].concat();
            sent.sort_unstable();
            sizes.sort_unstable();
            assert_eq!(sent, sizes);
        }
    }
}
