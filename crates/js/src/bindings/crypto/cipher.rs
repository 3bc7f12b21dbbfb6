//! AES in the modes of NIST SP 800-38A and 800-38D, a piece at a time. Padding is the library's.

use aes::cipher::{BlockCipherDecrypt, BlockCipherEncrypt, KeyInit};
use aes::{Aes128, Aes192, Aes256};
use ghash::GHash;
use ghash::universal_hash::UniversalHash;

use super::derive::xor;

type Block = [u8; 16];

trait Aes {
    fn encrypt(&self, block: Block) -> Block;
    fn decrypt(&self, block: Block) -> Block;
}

impl<A: BlockCipherEncrypt<BlockSize = aes::cipher::consts::U16> + BlockCipherDecrypt> Aes for A {
    fn encrypt(&self, mut block: Block) -> Block {
        self.encrypt_block((&mut block).into());
        block
    }

    fn decrypt(&self, mut block: Block) -> Block {
        self.decrypt_block((&mut block).into());
        block
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Ecb,
    Cbc,
    Ctr,
    Cfb,
    Ofb,
    Gcm,
}

/// GCM's running tag.
#[derive(Clone)]
struct Authenticator {
    hash: GHash,
    /// Input that does not fill a block yet.
    held: Vec<u8>,
    /// Bytes of associated data, and of ciphertext.
    lengths: [u64; 2],
}

impl Authenticator {
    fn new(aes: &dyn Aes) -> Self {
        Self { hash: GHash::new(&aes.encrypt([0; 16]).into()), held: Vec::new(), lengths: [0, 0] }
    }

    fn absorb(&mut self, data: &[u8], is_text: bool) {
        if is_text && self.lengths[1] == 0 {
            self.hash.update_padded(&std::mem::take(&mut self.held));
        }
        self.lengths[usize::from(is_text)] += data.len() as u64;
        self.held.extend_from_slice(data);
        let whole = self.held.len() / 16 * 16;
        self.hash.update_padded(&self.held[..whole]);
        self.held.drain(..whole);
    }

    fn finish(mut self) -> Block {
        self.hash.update_padded(&self.held);
        self.hash.update_padded(self.lengths.map(|length| (length * 8).to_be_bytes()).as_flattened());
        self.hash.finalize().into()
    }
}

pub(super) struct Cipher {
    aes: Box<dyn Aes>,
    mode: Mode,
    encrypts: bool,
    /// The previous block, or the counter.
    chain: Block,
    keystream: Block,
    used: usize,
    /// For GCM, with the mask of the tag.
    authenticator: Option<(Authenticator, Block)>,
}

impl Cipher {
    pub(super) fn new(mode: &str, key: &[u8], vector: &[u8], encrypts: bool) -> Option<Self> {
        let aes: Box<dyn Aes> = match key.len() {
            16 => Box::new(Aes128::new_from_slice(key).ok()?),
            24 => Box::new(Aes192::new_from_slice(key).ok()?),
            _ => Box::new(Aes256::new_from_slice(key).ok()?),
        };
        let (mode, chain) = match mode {
            "ecb" => (Mode::Ecb, [0; 16]),
            "cbc" => (Mode::Cbc, vector.try_into().ok()?),
            "ctr" => (Mode::Ctr, vector.try_into().ok()?),
            "cfb" => (Mode::Cfb, vector.try_into().ok()?),
            "ofb" => (Mode::Ofb, vector.try_into().ok()?),
            "gcm" if vector.len() == 12 => (Mode::Gcm, [vector, &[0, 0, 0, 1]].concat().try_into().ok()?),
            "gcm" => {
                let mut counter = Authenticator::new(&*aes);
                counter.absorb(vector, true);
                (Mode::Gcm, counter.finish())
            }
            _ => return None,
        };
        let mut cipher = Self { aes, mode, encrypts, chain, keystream: [0; 16], used: 16, authenticator: None };
        if mode == Mode::Gcm {
            cipher.authenticator = Some((Authenticator::new(&*cipher.aes), cipher.next_keystream()));
        }
        Some(cipher)
    }

    fn next_keystream(&mut self) -> Block {
        let block = self.aes.encrypt(self.chain);
        let counter = u128::from_be_bytes(self.chain);
        self.chain = match self.mode {
            Mode::Ctr => counter.wrapping_add(1).to_be_bytes(),
            Mode::Gcm => (counter >> 32 << 32 | u128::from((counter as u32).wrapping_add(1))).to_be_bytes(),
            _ => block,
        };
        block
    }

    fn transform_block(&mut self, block: &mut Block) {
        let input = *block;
        if self.encrypts {
            xor(block, &self.chain);
            *block = self.aes.encrypt(*block);
        } else {
            *block = self.aes.decrypt(input);
            xor(block, &self.chain);
        }
        if self.mode == Mode::Cbc {
            self.chain = if self.encrypts { *block } else { input };
        }
    }

    fn transform_byte(&mut self, byte: &mut u8) {
        if self.used == 16 {
            (self.keystream, self.used) = (self.next_keystream(), 0);
        }
        let input = *byte;
        *byte ^= self.keystream[self.used];
        if self.mode == Mode::Cfb {
            self.chain[self.used] = if self.encrypts { *byte } else { input };
        }
        self.used += 1;
    }

    fn absorb(&mut self, data: &[u8], is_text: bool) {
        if let Some((authenticator, _)) = &mut self.authenticator {
            authenticator.absorb(data, is_text);
        }
    }

    /// Adds associated data.
    pub(super) fn authenticate(&mut self, data: &[u8]) {
        self.absorb(data, false);
    }

    /// ECB and CBC take whole blocks only.
    pub(super) fn transform(&mut self, data: &mut [u8]) {
        if matches!(self.mode, Mode::Ecb | Mode::Cbc) {
            return data.as_chunks_mut().0.iter_mut().for_each(|block| self.transform_block(block));
        }
        if !self.encrypts {
            self.absorb(data, true);
        }
        data.iter_mut().for_each(|byte| self.transform_byte(byte));
        if self.encrypts {
            self.absorb(data, true);
        }
    }

    pub(super) fn tag(&self) -> Option<Vec<u8>> {
        let (authenticator, mask) = self.authenticator.clone()?;
        let mut tag = authenticator.finish();
        xor(&mut tag, &mask);
        Some(tag.to_vec())
    }
}
