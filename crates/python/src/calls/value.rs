//! The values that cross between Python code and the host, in the subset of `marshal`'s format that they need.

use sunaba_process::Errno;

const DEEPEST: usize = 4;

#[derive(Debug, PartialEq)]
pub enum Value {
    None,
    Integer(i64),
    Float(f64),
    Bytes(Vec<u8>),
    List(Vec<Value>),
    /// Python code gets it as a tuple, and raises it. Only the host sends it.
    Error(i32, String),
}

impl Value {
    pub fn read(input: &mut &[u8]) -> Option<Self> {
        Self::read_nested(input, 0)
    }

    fn read_nested(input: &mut &[u8], depth: usize) -> Option<Self> {
        fn take<const N: usize>(input: &mut &[u8]) -> Option<[u8; N]> {
            input.split_off(..N)?.try_into().ok()
        }
        let length = |input: &mut &[u8]| take(input).map(|bytes| u32::from_le_bytes(bytes) as usize);
        Some(match take(input)? {
            [b'N'] => Self::None,
            [flag @ (b'F' | b'T')] => Self::Integer((flag == b'T').into()),
            [b'i'] => Self::Integer(i32::from_le_bytes(take(input)?).into()),
            [b'I'] => Self::Integer(i64::from_le_bytes(take(input)?)),
            // An integer of more than 31 bits: a count that has its sign, and digits of 15 bits from the lowest up.
            [b'l'] => {
                let count = i32::from_le_bytes(take(input)?);
                let digits = input.split_off(..2 * count.unsigned_abs().min(8) as usize)?.as_chunks().0;
                let value =
                    digits.iter().rev().fold(0, |sum, &digit| sum << 15 | i128::from(u16::from_le_bytes(digit)));
                Self::Integer((value * i128::from(count.signum())).try_into().ok()?)
            }
            [b'g'] => Self::Float(f64::from_le_bytes(take(input)?)),
            [b's' | b'u'] => Self::Bytes(length(input).and_then(|length| input.split_off(..length))?.to_vec()),
            [b'['] if depth < DEEPEST => {
                let count = length(input).filter(|&count| count <= 1 << 20)?;
                Self::List((0..count).map(|_| Self::read_nested(input, depth + 1)).collect::<Option<_>>()?)
            }
            _ => return None,
        })
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        let mut start = |kind: u8, fixed: &[u8]| {
            out.push(kind);
            out.extend_from_slice(fixed);
        };
        match self {
            Self::None => start(b'N', &[]),
            Self::Integer(number) => start(b'I', &number.to_le_bytes()),
            Self::Float(number) => start(b'g', &number.to_le_bytes()),
            Self::Bytes(bytes) => {
                start(b's', &(bytes.len() as u32).to_le_bytes());
                out.extend_from_slice(bytes);
            }
            Self::List(items) => {
                start(b'[', &(items.len() as u32).to_le_bytes());
                items.iter().for_each(|item| item.write(out));
            }
            Self::Error(number, message) => {
                start(b'(', &2u32.to_le_bytes());
                Self::Integer((*number).into()).write(out);
                Self::from(message.as_bytes()).write(out);
            }
        }
    }

    pub fn list<T: Into<Self>>(items: impl IntoIterator<Item = T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

impl From<Errno> for Value {
    fn from(errno: Errno) -> Self {
        Self::Error(errno as i32, errno.to_string())
    }
}

impl From<()> for Value {
    fn from((): ()) -> Self {
        Self::None
    }
}

impl From<u32> for Value {
    fn from(number: u32) -> Self {
        Self::Integer(number.into())
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Integer(flag.into())
    }
}

impl From<&[u8]> for Value {
    fn from(bytes: &[u8]) -> Self {
        Self::Bytes(bytes.to_vec())
    }
}

/// The items of a list, read in order. One of the wrong type is `EINVAL`.
pub struct Arguments(std::vec::IntoIter<Value>);

impl Arguments {
    pub fn new(list: Value) -> Result<Self, Errno> {
        if let Value::List(items) = list { Ok(Self(items.into_iter())) } else { Err(Errno::EINVAL) }
    }

    /// Reads an item that may be `None`.
    pub fn optional<T>(&mut self, read: fn(&mut Self) -> Result<T, Errno>) -> Result<Option<T>, Errno> {
        if self.0.as_slice().first() != Some(&Value::None) {
            return read(self).map(Some);
        }
        self.0.next();
        Ok(None)
    }

    /// Reads a list, all of whose items are read alike.
    pub fn list<T>(&mut self, mut read: impl FnMut(&mut Self) -> Result<T, Errno>) -> Result<Vec<T>, Errno> {
        let mut items = Self::new(self.value()?)?;
        std::iter::from_fn(|| (items.0.len() > 0).then(|| read(&mut items))).collect()
    }

    pub fn value(&mut self) -> Result<Value, Errno> {
        self.0.next().ok_or(Errno::EINVAL)
    }

    pub fn bytes(&mut self) -> Result<Vec<u8>, Errno> {
        if let Some(Value::Bytes(bytes)) = self.0.next() { Ok(bytes) } else { Err(Errno::EINVAL) }
    }

    pub fn integer<T: TryFrom<i64>>(&mut self) -> Result<T, Errno> {
        let Some(Value::Integer(number)) = self.0.next() else { return Err(Errno::EINVAL) };
        number.try_into().map_err(|_| Errno::EINVAL)
    }

    pub fn flag(&mut self) -> Result<bool, Errno> {
        self.integer::<i64>().map(|number| number != 0)
    }

    pub fn float(&mut self) -> Result<f64, Errno> {
        if let Some(Value::Float(number)) = self.0.next() { Ok(number) } else { Err(Errno::EINVAL) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn random_value(random: &mut fastrand::Rng, depth: usize) -> Value {
        match random.u8(..if depth < DEEPEST { 5 } else { 4 }) {
            0 => Value::None,
            1 => Value::Integer(random.i64(..)),
            2 => Value::Float(random.f64()),
            3 => Value::Bytes((0..random.usize(..9)).map(|_| random.u8(..)).collect()),
            _ => Value::List((0..random.usize(..5)).map(|_| random_value(random, depth + 1)).collect()),
        }
    }

    #[test]
    fn values_survive_a_round_trip_and_cut_ones_are_refused() {
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..3000 {
            let (value, mut bytes) = (random_value(&mut random, 0), Vec::new());
            value.write(&mut bytes);
            assert_eq!(Value::read(&mut &bytes[..random.usize(..bytes.len())]), None);
            assert_eq!(Value::read(&mut &bytes[..]), Some(value));
        }
        assert_eq!(Value::read(&mut &b"[\x01\0\0\0".repeat(100_000)[..]), None);
    }
}
