//! Which host keys are accepted.

use std::path::PathBuf;

use parking_lot::Mutex;
use russh::keys::known_hosts::known_host_keys_path;
use russh::keys::{Algorithm, HashAlg, PublicKey, parse_public_key_base64};
use sunaba_backend::{Error, ErrorKind, Result};

use super::Address;
use crate::lease::Lease;
use crate::options::Options;

#[derive(Default)]
pub(crate) struct Trust {
    /// As `ssh-keygen -l` prints them.
    fingerprints: Mutex<Vec<String>>,
    /// The kinds of key that are known, so that the host is asked for one of those.
    algorithms: Vec<Algorithm>,
    /// Set if the first key seen is accepted, with the lease that remembers it for other processes.
    first_use: Option<Option<Lease>>,
}

impl Trust {
    /// The option `hostKey`, else what a known_hosts file has for `address`.
    pub(super) fn take(options: &mut Options, address: &Address) -> Result<Self> {
        let usual_file = || Some(std::env::home_dir()?.join(".ssh/known_hosts"));
        let file = options.text("knownHostsFile")?.map(PathBuf::from).or_else(usual_file).unwrap_or_default();
        let mut trust = Self::default();
        let Some(text) = options.text("hostKey")? else {
            let keys = known_host_keys_path(&address.host, address.port, &file)
                .map_err(|error| Error::validation(format!("cannot read {}: {error}", file.display())))?;
            keys.iter().for_each(|(_, key)| trust.add(key));
            return Ok(trust);
        };
        // Each line is a .pub file's, a known_hosts file's or a fingerprint.
        for word in
            text.lines().filter(|line| !line.trim_start().starts_with(['#', '@'])).flat_map(str::split_whitespace)
        {
            if word.starts_with("SHA256:") {
                trust.fingerprints.get_mut().push(word.trim_end_matches('=').to_owned());
            } else if let Ok(key) = parse_public_key_base64(word) {
                trust.add(&key);
            }
        }
        if trust.fingerprints.get_mut().is_empty() {
            return Err(Error::validation("'hostKey' holds no public key and no SHA256 fingerprint"));
        }
        Ok(trust)
    }

    /// For a service that does not give its machines' keys.
    pub fn on_first_use(lease: Option<&Lease>) -> Result<Self> {
        let seen = lease.map(|lease| lease.note("hostKey")).transpose()?.unwrap_or_default();
        let fingerprints = Mutex::new(seen.as_str().map(str::to_owned).into_iter().collect());
        Ok(Self { fingerprints, algorithms: Vec::new(), first_use: Some(lease.map(Lease::unheld)) })
    }

    fn add(&mut self, key: &PublicKey) {
        self.fingerprints.get_mut().push(key.fingerprint(HashAlg::Sha256).to_string());
        self.algorithms.push(key.algorithm());
    }

    pub(super) fn knows(&self, algorithm: &Algorithm) -> bool {
        self.algorithms.iter().any(|known| known == algorithm || (known.clone().is_rsa() && algorithm.clone().is_rsa()))
    }

    pub(super) fn check(&self, key: &PublicKey, address: &Address) -> Result<()> {
        let seen = key.fingerprint(HashAlg::Sha256).to_string();
        let mut trusted = self.fingerprints.lock();
        if let Some(lease) = self.first_use.as_ref().filter(|_| trusted.is_empty()) {
            lease.as_ref().map_or(Ok(()), |lease| lease.set_note("hostKey", seen.clone().into()))?;
            trusted.push(seen.clone());
        }
        if trusted.contains(&seen) {
            return Ok(());
        }
        let (problem, hint) = if trusted.is_empty() {
            ("is not known", "Check that fingerprint with the host's owner, then pass it as `hostKey`.")
        } else {
            (
                "is not the expected one",
                "The host was reinstalled, or something is posing as it. Nothing was sent to it.",
            )
        };
        Err(Error::new(ErrorKind::Auth, format!("the host key of {}, {seen}, {problem}", address.host)).with_hint(hint))
    }
}
