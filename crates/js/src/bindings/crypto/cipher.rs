//! AES in the modes of NIST SP 800-38A and 800-38D, a piece at a time. Padding is the library's.
//!
//! The `aes-gcm` crate wants the whole message at once, so GCM is put together here from CTR and GHASH.

use aes::cipher::consts::U16;
use aes::cipher::{
    Array, BlockCipherDecrypt, BlockCipherEncrypt, BlockModeDecrypt, BlockModeEncrypt, KeyInit, KeyIvInit, StreamCipher,
};
use aes::{Aes128, Aes192, Aes256};
use ghash::GHash;
use ghash::universal_hash::UniversalHash;

type Block = [u8; 16];
type Transform = Box<dyn FnMut(&mut [u8])>;

fn by_blocks(mut transform: impl FnMut(&mut [Array<u8, U16>]) + 'static) -> Transform {
    Box::new(move |data| transform(Array::slice_as_chunks_mut(data).0))
}

fn by_keystream(mut stream: impl StreamCipher + 'static) -> Transform {
    Box::new(move |data| stream.apply_keystream(data))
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
    fn first_counter(&self, vector: &[u8]) -> Vec<u8> {
        if vector.len() == 12 {
            return [vector, &[0, 0, 0, 1]].concat();
        }
        let mut hash = self.clone();
        hash.absorb(vector, true);
        hash.finish().to_vec()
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
    transform: Transform,
    encrypts: bool,
    /// For GCM, with the mask of the tag.
    authenticator: Option<(Authenticator, Block)>,
}

impl Cipher {
    pub(super) fn new(mode: &str, key: &[u8], vector: &[u8], encrypts: bool) -> Option<Self> {
        match key.len() {
            16 => Self::with::<Aes128>(mode, key, vector, encrypts),
            24 => Self::with::<Aes192>(mode, key, vector, encrypts),
            _ => Self::with::<Aes256>(mode, key, vector, encrypts),
        }
    }

    fn with<A>(mode: &str, key: &[u8], vector: &[u8], encrypts: bool) -> Option<Self>
    where
        A: BlockCipherEncrypt<BlockSize = U16> + BlockCipherDecrypt + KeyInit + 'static,
    {
        let (aes, mut authenticator) = (A::new_from_slice(key).ok()?, None);
        let transform = match (mode, encrypts) {
            ("ecb", true) => by_blocks(move |blocks| aes.encrypt_blocks(blocks)),
            ("ecb", false) => by_blocks(move |blocks| aes.decrypt_blocks(blocks)),
            ("cbc", true) => {
                let mut cbc = cbc::Encryptor::<A>::new_from_slices(key, vector).ok()?;
                by_blocks(move |blocks| cbc.encrypt_blocks(blocks))
            }
            ("cbc", false) => {
                let mut cbc = cbc::Decryptor::<A>::new_from_slices(key, vector).ok()?;
                by_blocks(move |blocks| cbc.decrypt_blocks(blocks))
            }
            ("cfb", true) => {
                let mut cfb = cfb_mode::BufEncryptor::<A>::new_from_slices(key, vector).ok()?;
                Box::new(move |data: &mut [u8]| cfb.encrypt(data))
            }
            ("cfb", false) => {
                let mut cfb = cfb_mode::BufDecryptor::<A>::new_from_slices(key, vector).ok()?;
                Box::new(move |data: &mut [u8]| cfb.decrypt(data))
            }
            ("ctr", _) => by_keystream(ctr::Ctr128BE::<A>::new_from_slices(key, vector).ok()?),
            ("ofb", _) => by_keystream(ofb::Ofb::<A>::new_from_slices(key, vector).ok()?),
            ("gcm", _) => {
                let mut hash_key = Array::default();
                aes.encrypt_block(&mut hash_key);
                let fresh = Authenticator { hash: GHash::new(&hash_key), held: Vec::new(), lengths: [0, 0] };
                let mut stream = ctr::Ctr32BE::<A>::new_from_slices(key, &fresh.first_counter(vector)).ok()?;
                // The first block of the keystream masks the tag, and the text gets the rest.
                let mut mask = [0; 16];
                stream.apply_keystream(&mut mask);
                authenticator = Some((fresh, mask));
                by_keystream(stream)
            }
            _ => return None,
        };
        Some(Self { transform, encrypts, authenticator })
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
        if !self.encrypts {
            self.absorb(data, true);
        }
        (self.transform)(data);
        if self.encrypts {
            self.absorb(data, true);
        }
    }

    pub(super) fn tag(&self) -> Option<Vec<u8>> {
        let (authenticator, mask) = self.authenticator.clone()?;
        Some(authenticator.finish().iter().zip(mask).map(|(byte, mask)| byte ^ mask).collect())
    }
}
