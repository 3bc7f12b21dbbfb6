//! How values travel: as JSON, with long text and bytes beside it.

use std::marker::PhantomData;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

/// What a message is, and so what its id counts.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename_all = "lowercase"))]
pub enum MessageKind {
    Done,
    Failed,
    Event,
    Question,
    Withdrawn,
    Log,
}

impl MessageKind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Done => "done",
            Self::Failed => "failed",
            Self::Event => "event",
            Self::Question => "question",
            Self::Withdrawn => "withdrawn",
            Self::Log => "log",
        }
    }
}

/// What goes to JavaScript. With no JSON, it is `undefined`.
#[derive(Default)]
pub struct Message {
    pub json: String,
    pub parts: Vec<Part>,
}

/// Data beside a message's JSON.
#[cfg_attr(test, derive(ts_rs::TS), ts(type = "string | Buffer"))]
pub enum Part {
    Text(String),
    Bytes(Vec<u8>),
}

#[cfg_attr(test, derive(ts_rs::TS), ts(type = "Buffer"))]
pub struct Bytes(pub Vec<u8>);

/// A JSON array of `T`, not yet parsed. A long list comes in pages, so that the event loop can turn between them.
#[cfg_attr(test, derive(ts_rs::TS), ts(type = "Buffer & { readonly items?: T[] }", bound = "T: ts_rs::TS"))]
pub struct Page<T>(pub Vec<u8>, pub PhantomData<T>);

impl From<String> for Part {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<Bytes> for Part {
    fn from(bytes: Bytes) -> Self {
        Self::Bytes(bytes.0)
    }
}

impl<T> From<Page<T>> for Part {
    fn from(page: Page<T>) -> Self {
        Self::Bytes(page.0)
    }
}

/// A value with its parts. There is at least one, which is how the bridge tells this from a plain value.
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Attached<T, Parts> {
    pub value: T,
    pub parts: Parts,
}

pub type OnlyBytes = Attached<(), [Bytes; 1]>;
pub type Pages<T> = Attached<(), Vec<Page<T>>>;

impl From<Vec<u8>> for OnlyBytes {
    fn from(bytes: Vec<u8>) -> Self {
        Self { value: (), parts: [Bytes(bytes)] }
    }
}

/// What can be sent to JavaScript.
pub trait Outgoing {
    fn into_message(self) -> Message;
}

const ALWAYS_JSON: &str = "no message has a map with keys that are not text";

impl Outgoing for Message {
    fn into_message(self) -> Message {
        self
    }
}

impl<T: Serialize> Outgoing for T {
    fn into_message(self) -> Message {
        let json = if size_of::<T>() == 0 { String::new() } else { serde_json::to_string(&self).expect(ALWAYS_JSON) };
        Message { json, parts: Vec::new() }
    }
}

impl<T: Serialize, Parts: IntoIterator<Item: Into<Part>>> Outgoing for Attached<T, Parts> {
    fn into_message(self) -> Message {
        Message { json: self.value.into_message().json, parts: self.parts.into_iter().map(Into::into).collect() }
    }
}

/// The parameters of a method, which can be answered only with its own type of reply.
pub struct Typed<Params, Reply> {
    pub params: Params,
    reply: PhantomData<fn(Reply)>,
}

impl<Params: DeserializeOwned, Reply> Typed<Params, Reply> {
    pub(crate) fn parse(json: &str) -> serde_json::Result<Self> {
        serde_json::from_str(json).map(|params| Self { params, reply: PhantomData })
    }

    pub fn answer<E>(self, work: impl FnOnce(Params) -> Result<Reply, E>) -> Result<Message, E>
    where
        Reply: Outgoing,
    {
        work(self.params).map(Outgoing::into_message)
    }

    /// As [`answer`](Self::answer), for a reply that is still to be searched for secrets.
    pub fn answer_value<E>(self, work: impl FnOnce(Params) -> Result<Reply, E>) -> Result<Value, E>
    where
        Reply: Serialize,
    {
        work(self.params).map(|reply| serde_json::to_value(reply).expect(ALWAYS_JSON))
    }
}

incoming! {
    pub struct Nothing {}
}

words! {
    /// The class of a failure. `api` is a service's failure, or an answer that cannot be read. `timeout` is a wait that
    /// ended before its outcome was known. `internal` is a fault of sunaba or of the host.
    #[cfg_attr(test, ts(rename = "ErrorType"))]
    pub enum ErrorKind {
        Validation,
        Auth,
        Permission,
        NotFound,
        Network,
        Api,
        Timeout,
        Unsupported,
        RequiresConfirmation,
        Internal,
    }

    pub enum LogLevel {
        Debug,
        Info,
        Warn,
        Error,
    }
}

outgoing! {
    /// What becomes a `SunabaError`.
    pub struct Failure {
        #[serde(rename = "type")]
        pub kind: ErrorKind,
        pub message: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub hint: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub code: Option<&'static str>,
    }

    pub struct LogLine {
        pub level: LogLevel,
        pub message: String,
        #[cfg_attr(test, ts(type = "Record<string, unknown>"))]
        pub fields: Map<String, Value>,
    }
}
