//! The macros that give each kind of definition its attributes, so that none can lack one.

/// Structs that JavaScript sends.
macro_rules! incoming {
    ($($item:item)*) => {$(
        #[derive(Clone, serde::Deserialize)]
        #[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
        #[serde(rename_all = "camelCase", deny_unknown_fields)]
        $item
    )*};
}

/// Structs that JavaScript gets. An `Option` in one needs `skip_serializing_if`, since TypeScript is told that it is
/// absent and never `null`.
macro_rules! outgoing {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, serde::Serialize)]
        #[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
        #[serde(rename_all = "camelCase")]
        $item
    )*};
}

/// Enums that cross as strings.
macro_rules! words {
    ($($item:item)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
        #[cfg_attr(test, derive(ts_rs::TS))]
        #[serde(rename_all = "snake_case")]
        $item
    )*};
}

/// JSON that the bridge passes on unread, with what TypeScript may assume of it.
macro_rules! opaque {
    ($($(#[$doc:meta])* $name:ident = $typescript:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, Default, serde::Deserialize, serde::Serialize)]
        #[cfg_attr(test, derive(ts_rs::TS), ts(type = $typescript))]
        pub struct $name(pub serde_json::Value);
    )*};
}

/// A group of methods, as an enum with one [`Typed`](crate::Typed) for each: `"name" => Variant(Params) -> Reply`, and
/// after `with` the event that it may send before its reply.
macro_rules! methods {
    (
        $(#[$group_doc:meta])*
        pub enum $group:ident {
            $($(#[doc = $doc:literal])* $name:literal => $variant:ident($params:ty) -> $reply:ty $(, with $event:ty)?;)*
        }
    ) => {
        $(#[$group_doc])*
        #[allow(clippy::large_enum_variant, reason = "it is matched once, and a box would cost each call an allocation")]
        pub enum $group {
            $($(#[doc = $doc])* $variant($crate::Typed<$params, $reply>),)*
        }

        impl $group {
            /// Gives nothing if the method is not of this group.
            pub fn parse(method: &str, json: &str) -> Option<serde_json::Result<Self>> {
                match method {
                    $($name => Some($crate::Typed::parse(json).map(Self::$variant)),)*
                    _ => None,
                }
            }

            pub fn name(&self) -> &'static str {
                match self {
                    $(Self::$variant(_) => $name,)*
                }
            }

            #[cfg(test)]
            pub(crate) fn describe(file: &mut $crate::typescript::Declarations) -> Vec<String> {
                vec![$({
                    let fields = [
                        file.field::<$params>("params"),
                        file.field::<$reply>("reply"),
                        $(file.field::<$event>("event"),)?
                    ];
                    $crate::typescript::row(&[$($doc),*], $name, &fields)
                }),*]
            }
        }
    };
}

/// The engine's questions, as a [`Topic`](crate::Topic) each: `"name" => Marker(Input) -> Answer`.
macro_rules! topics {
    ($($(#[doc = $doc:literal])* $name:literal => $marker:ident($input:ty) -> $answer:ty;)*) => {
        $(
            $(#[doc = $doc])*
            pub struct $marker;

            impl $crate::Topic for $marker {
                const NAME: &'static str = $name;
                type Input = $input;
                type Answer = $answer;
            }
        )*

        #[cfg(test)]
        pub(crate) fn describe_topics(file: &mut $crate::typescript::Declarations) -> Vec<String> {
            vec![$({
                let fields = [file.field::<$input>("input"), file.field::<$answer>("answer")];
                $crate::typescript::row(&[$($doc),*], $name, &fields)
            }),*]
        }
    };
}
