//! Values on their way from Rust to a script.

use std::any::Any;

/// What a binding gives back.
pub(crate) enum Data {
    Undefined,
    Bool(bool),
    Number(f64),
    Text(String),
    /// A string that may hold lone surrogates.
    Utf16(Vec<u16>),
    /// A `Uint8Array`.
    Bytes(Vec<u8>),
    List(Vec<Data>),
    Record(Vec<(&'static str, Data)>),
    /// Rust state that the script holds and passes back. It is dropped with the script's last reference.
    State(Box<dyn Any>),
}

impl Data {
    /// A string from UTF-8, with U+FFFD for what is invalid.
    pub(crate) fn text(bytes: impl Into<Vec<u8>>) -> Self {
        Self::Text(sunaba_text::utf8::into_text(bytes))
    }

    pub(crate) fn list<T: Into<Self>>(items: impl IntoIterator<Item = T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }

    pub(crate) fn state(state: impl Any) -> Self {
        Self::State(Box::new(state))
    }
}

macro_rules! conversions {
    ($($type:ty => $convert:expr;)*) => {$(
        impl From<$type> for Data {
            fn from(value: $type) -> Self {
                $convert(value)
            }
        }
    )*};
}

conversions! {
    () => |()| Data::Undefined;
    bool => Data::Bool;
    f64 => Data::Number;
    i32 => |number| Data::Number(f64::from(number));
    u32 => |number| Data::Number(f64::from(number));
    u64 => |number| Data::Number(number as f64);
    usize => |number| Data::Number(number as f64);
    String => Data::Text;
    &str => |text: &str| Data::Text(text.to_owned());
    Vec<u8> => Data::Bytes;
}

impl<T: Into<Data>> From<Option<T>> for Data {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Undefined, Into::into)
    }
}
