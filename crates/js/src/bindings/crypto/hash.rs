//! A hash or an HMAC, chosen by name while the program runs.

use hmac::digest::{FixedOutput, Update};
use hmac::{EagerHash, Hmac, KeyInit};

/// What hashes and HMACs have in common, in a form that can be boxed.
trait State {
    fn update(&mut self, data: &[u8]);
    fn duplicate(&self) -> Box<dyn State>;
    fn finish_copy(&self, parts: &[&[u8]]) -> Vec<u8>;
}

impl<S: FixedOutput + Clone + 'static> State for S {
    fn update(&mut self, data: &[u8]) {
        Update::update(self, data);
    }

    fn duplicate(&self) -> Box<dyn State> {
        Box::new(self.clone())
    }

    fn finish_copy(&self, parts: &[&[u8]]) -> Vec<u8> {
        parts.iter().fold(self.clone(), Update::chain).finalize_fixed().to_vec()
    }
}

pub(super) struct Hash(Box<dyn State>);

impl Clone for Hash {
    fn clone(&self) -> Self {
        Self(self.0.duplicate())
    }
}

impl Hash {
    /// With a `key`, the HMAC.
    pub(super) fn named(name: &str, key: Option<&[u8]>) -> Option<Self> {
        match name {
            "md5" => Self::start::<md5::Md5>(key),
            "sha1" => Self::start::<sha1::Sha1>(key),
            "sha224" => Self::start::<sha2::Sha224>(key),
            "sha256" => Self::start::<sha2::Sha256>(key),
            "sha384" => Self::start::<sha2::Sha384>(key),
            "sha512" => Self::start::<sha2::Sha512>(key),
            "sha512-256" => Self::start::<sha2::Sha512_256>(key),
            "sha3-224" => Self::start::<sha3::Sha3_224>(key),
            "sha3-256" => Self::start::<sha3::Sha3_256>(key),
            "sha3-384" => Self::start::<sha3::Sha3_384>(key),
            "sha3-512" => Self::start::<sha3::Sha3_512>(key),
            _ => None,
        }
    }

    fn start<D: EagerHash + FixedOutput + Clone + 'static>(key: Option<&[u8]>) -> Option<Self> {
        Some(Self(match key {
            Some(key) => Box::new(Hmac::<D>::new_from_slice(key).ok()?),
            None => Box::new(D::new()),
        }))
    }

    pub(super) fn update(&mut self, data: &[u8]) {
        self.0.update(data);
    }

    /// The result for all so far and then `parts`. The state stays as it is.
    pub(super) fn of(&self, parts: &[&[u8]]) -> Vec<u8> {
        self.0.finish_copy(parts)
    }
}
