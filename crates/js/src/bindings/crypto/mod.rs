//! Hashes, key derivation, AES and random bytes.

mod cipher;
mod derive;
mod hash;

use self::cipher::Cipher;
use self::hash::Hash;
use crate::engine::{Call, Data, Native, Reply, Thrown};

/// Long input is taken in pieces of this size, with a look at the limits in between.
const PIECE: usize = 1 << 20;

pub(super) const NATIVES: &[Native] = &[
    ("random", |call| {
        call.fill(0, getrandom::fill)?.map(Data::from).map_err(|e| Thrown::coded("ERR_CRYPTO_RANDOM", e))
    }),
    ("hash", |call| Ok(Hash::named(&call.text(0)?, None).map(Data::state).into())),
    ("hmac", |call| hmac(call).map(Data::state)),
    ("update", update),
    ("copy", |call| call.with_state(0, |hash: &mut Hash| Data::state(hash.clone()))),
    ("digest", |call| call.with_state(0, |hash: &mut Hash| hash.of(&[]).into())),
    ("pbkdf2", pbkdf2),
    ("scrypt", scrypt),
    ("cipher", cipher),
    ("authenticate", authenticate),
    ("transform", transform),
    ("tag", |call| call.with_state(0, |cipher: &mut Cipher| cipher.tag().into())),
];

/// Takes the hash and the key.
fn hmac(call: &Call<'_>) -> Result<Hash, Thrown> {
    Hash::named(&call.text(0)?, Some(call.bytes(1)?)).ok_or(Thrown::Argument(0))
}

fn update(call: &mut Call<'_>) -> Reply {
    let feed = |hash: &mut Hash, data: &[u8]| {
        data.chunks(PIECE).try_for_each(|piece| call.host.task.check().map(|()| hash.update(piece)))
    };
    Ok(call.with_state(0, |hash| call.with_data(1, |data| feed(hash, data)))???.into())
}

/// Takes the hash, password, salt, rounds and length.
fn pbkdf2(call: &mut Call<'_>) -> Reply {
    let keyed = hmac(call)?;
    Ok(derive::pbkdf2(&call.host.task, &keyed, call.bytes(2)?, call.integer(3)?, call.size(4)?)?.into())
}

/// Takes the password, salt, N, r, p and length.
fn scrypt(call: &mut Call<'_>) -> Reply {
    let cost = derive::Cost { rounds: call.size(2)?, block_size: call.size(3)?, lanes: call.size(4)? };
    Ok(derive::scrypt(&call.host.task, call.bytes(0)?, call.bytes(1)?, &cost, call.size(5)?)?.into())
}

/// Takes the mode, key, initialization vector and whether to encrypt.
fn cipher(call: &mut Call<'_>) -> Reply {
    Cipher::new(&call.text(0)?, call.bytes(1)?, call.bytes(2)?, call.flag(3))
        .map(Data::state)
        .ok_or(Thrown::Argument(0))
}

fn authenticate(call: &mut Call<'_>) -> Reply {
    let data = call.bytes(1)?;
    call.with_state(0, |cipher: &mut Cipher| cipher.authenticate(data)).map(Data::from)
}

fn transform(call: &mut Call<'_>) -> Reply {
    let input = call.bytes(1)?;
    call.host.task.reserve(input.len())?;
    let mut data = input.to_vec();
    call.with_state(0, |cipher: &mut Cipher| {
        data.chunks_mut(PIECE).try_for_each(|piece| call.host.task.check().map(|()| cipher.transform(piece)))
    })??;
    Ok(data.into())
}
