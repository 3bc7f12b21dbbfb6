//! A hash or an HMAC, chosen by name while the program runs.

use sha2::digest::block_api::BlockSizeUser;
use sha2::digest::{Digest, DynDigest};

trait Algorithm: DynDigest {
    fn duplicate(&self) -> Box<dyn Algorithm>;
    fn block_length(&self) -> usize;
}

impl<D: DynDigest + BlockSizeUser + Clone + 'static> Algorithm for D {
    fn duplicate(&self) -> Box<dyn Algorithm> {
        Box::new(self.clone())
    }

    fn block_length(&self) -> usize {
        D::block_size()
    }
}

pub(super) struct Hash {
    inner: Box<dyn Algorithm>,
    /// For an HMAC, the hash that the result of `inner` goes through.
    outer: Option<Box<dyn Algorithm>>,
}

impl Clone for Hash {
    fn clone(&self) -> Self {
        Self { inner: self.inner.duplicate(), outer: self.outer.as_ref().map(|outer| outer.duplicate()) }
    }
}

fn finish(algorithm: &mut dyn Algorithm) -> Vec<u8> {
    let mut digest = vec![0; algorithm.output_size()];
    // It fails only for a buffer of another size.
    let _ = algorithm.finalize_into_reset(&mut digest);
    digest
}

impl Hash {
    pub(super) fn named(name: &str) -> Option<Self> {
        let inner: Box<dyn Algorithm> = match name {
            "md5" => Box::new(md5::Md5::new()),
            "sha1" => Box::new(sha1::Sha1::new()),
            "sha224" => Box::new(sha2::Sha224::new()),
            "sha256" => Box::new(sha2::Sha256::new()),
            "sha384" => Box::new(sha2::Sha384::new()),
            "sha512" => Box::new(sha2::Sha512::new()),
            "sha512-256" => Box::new(sha2::Sha512_256::new()),
            "sha3-224" => Box::new(sha3::Sha3_224::new()),
            "sha3-256" => Box::new(sha3::Sha3_256::new()),
            "sha3-384" => Box::new(sha3::Sha3_384::new()),
            "sha3-512" => Box::new(sha3::Sha3_512::new()),
            _ => return None,
        };
        Some(Self { inner, outer: None })
    }

    /// The HMAC of this fresh hash, as RFC 2104 defines it.
    pub(super) fn keyed(mut self, key: &[u8]) -> Self {
        let length = self.inner.block_length();
        let mut block = if key.len() > length { self.of(&[key]) } else { key.to_vec() };
        block.resize(length, 0);
        let masked = |mask: u8| block.iter().map(|byte| byte ^ mask).collect::<Vec<_>>();
        let mut outer = self.inner.duplicate();
        outer.update(&masked(0x5c));
        self.inner.update(&masked(0x36));
        Self { inner: self.inner, outer: Some(outer) }
    }

    pub(super) fn update(&mut self, data: &[u8]) {
        self.inner.update(data);
    }

    pub(super) fn finish(mut self) -> Vec<u8> {
        let digest = finish(&mut *self.inner);
        let Some(mut outer) = self.outer else { return digest };
        outer.update(&digest);
        finish(&mut *outer)
    }

    /// The result that a copy of this gives for `parts`.
    pub(super) fn of(&self, parts: &[&[u8]]) -> Vec<u8> {
        let mut copy = self.clone();
        parts.iter().for_each(|part| copy.update(part));
        copy.finish()
    }
}
