//! The algorithms of `cksum` and its relatives.

use blake2::Blake2bVarCore;
use blake2::digest::block_api::{Buffer, UpdateCore, VariableOutputCore};
use hmac::{KeyInit, Mac, SimpleHmac};
use sha2::Digest;
use sha2::digest::common::BlockSizeUser;
use sunaba_process::{Errno, Reader};

static CRC: crc::Crc<u32, crc::Table<16>> = crc::Crc::<u32, crc::Table<16>>::new(&crc::CRC_32_CKSUM);

/// A cryptographic hash.
#[derive(Clone, Copy)]
pub(super) struct Hash {
    /// As `cksum -a` names it.
    pub name: &'static str,
    /// As a tagged line names it.
    pub tag: &'static str,
    pub bytes: usize,
    pub compute: fn(&mut Reader<'_>) -> Sum,
    /// The HMAC with a key.
    pub keyed: fn(&[u8], &mut Reader<'_>) -> Sum,
}

type Sum = Result<Vec<u8>, Errno>;

pub(super) const HASHES: [Hash; 8] = [
    Hash { name: "md5", tag: "MD5", bytes: 16, compute: compute::<md5::Md5>, keyed: keyed::<md5::Md5> },
    Hash { name: "sha1", tag: "SHA1", bytes: 20, compute: compute::<sha1::Sha1>, keyed: keyed::<sha1::Sha1> },
    Hash { name: "sha224", tag: "SHA224", bytes: 28, compute: compute::<sha2::Sha224>, keyed: keyed::<sha2::Sha224> },
    Hash { name: "sha256", tag: "SHA256", bytes: 32, compute: compute::<sha2::Sha256>, keyed: keyed::<sha2::Sha256> },
    Hash { name: "sha384", tag: "SHA384", bytes: 48, compute: compute::<sha2::Sha384>, keyed: keyed::<sha2::Sha384> },
    Hash { name: "sha512", tag: "SHA512", bytes: 64, compute: compute::<sha2::Sha512>, keyed: keyed::<sha2::Sha512> },
    Hash {
        name: "blake2b",
        tag: "BLAKE2b",
        bytes: 64,
        compute: compute::<blake2::Blake2b512>,
        keyed: keyed::<blake2::Blake2b512>,
    },
    Hash { name: "sm3", tag: "SM3", bytes: 32, compute: compute::<sm3::Sm3>, keyed: keyed::<sm3::Sm3> },
];

impl Hash {
    /// BLAKE2b's digest has any length up to this.
    pub const LONGEST: usize = 64;

    pub fn has_any_length(&self) -> bool {
        self.name == "blake2b"
    }

    /// The tag, with the length if that is not the usual one.
    pub fn full_tag(&self) -> String {
        if self.is_shortened() { format!("{}-{}", self.tag, self.bytes * 8) } else { self.tag.into() }
    }

    fn is_shortened(&self) -> bool {
        self.has_any_length() && self.bytes < Self::LONGEST
    }

    pub fn digest(&self, input: &mut Reader<'_>) -> Sum {
        if !self.is_shortened() {
            return (self.compute)(input);
        }
        let mut core = Blake2bVarCore::new(self.bytes).map_err(|_| Errno::EINVAL)?;
        let (mut buffer, mut digest) = (Buffer::<Blake2bVarCore>::default(), Default::default());
        feed(input, |data| buffer.digest_blocks(data, |blocks| core.update_blocks(blocks)))?;
        core.finalize_variable_core(&mut buffer, &mut digest);
        Ok(digest[..self.bytes].to_vec())
    }
}

/// Gives each block to `update`, and returns the length of the input.
fn feed(input: &mut Reader<'_>, mut update: impl FnMut(&[u8])) -> Result<u64, Errno> {
    let mut length = 0;
    while let Some(block) = input.next_block()? {
        update(block);
        length += block.len() as u64;
    }
    Ok(length)
}

fn compute<D: Digest>(input: &mut Reader<'_>) -> Result<Vec<u8>, Errno> {
    let mut state = D::new();
    feed(input, |block| state.update(block))?;
    Ok(state.finalize().to_vec())
}

fn keyed<D: Digest + BlockSizeUser>(key: &[u8], input: &mut Reader<'_>) -> Sum {
    let mut state = SimpleHmac::<D>::new_from_slice(key).map_err(|_| Errno::EINVAL)?;
    feed(input, |block| state.update(block))?;
    Ok(state.finalize().into_bytes().to_vec())
}

/// One of the old checksums: it gives the sum and the size, as they are printed.
pub(super) type Checksum = fn(&mut Reader<'_>) -> Result<String, Errno>;

pub(super) fn crc(input: &mut Reader<'_>) -> Result<String, Errno> {
    let mut state = CRC.digest();
    let length = feed(input, |block| state.update(block))?;
    state.update(&length.to_le_bytes()[..8 - length.leading_zeros() as usize / 8]);
    Ok(format!("{} {length}", state.finalize()))
}

pub(super) fn bsd(input: &mut Reader<'_>) -> Result<String, Errno> {
    let mut sum = 0u16;
    let length =
        feed(input, |block| sum = block.iter().fold(sum, |sum, &byte| sum.rotate_right(1).wrapping_add(byte.into())))?;
    Ok(format!("{sum:05} {:5}", length.div_ceil(1024)))
}

pub(super) fn sysv(input: &mut Reader<'_>) -> Result<String, Errno> {
    let mut sum = 0u32;
    let length = feed(input, |block| sum = block.iter().fold(sum, |sum, &byte| sum.wrapping_add(byte.into())))?;
    let fold = |sum: u32| (sum & 0xffff) + (sum >> 16);
    Ok(format!("{} {}", fold(fold(sum)), length.div_ceil(512)))
}
