//! Reads patches that were sent as mail.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::prelude::*;

#[derive(Default)]
pub struct Mail {
    pub from: Option<Signature>,
    pub date: Option<Vec<u8>>,
    pub subject: Vec<u8>,
    pub body: Vec<u8>,
    pub patch: Vec<u8>,
}

/// The messages of a mailbox. Each starts at a line `From …` that ends in a time and a year.
pub fn split_mailbox(text: &[u8]) -> Vec<Vec<u8>> {
    let mut messages = vec![Vec::new()];
    for line in text.trim_ascii_start().lines_with_terminator() {
        let is_start = line.starts_with(b"From ")
            && line.contains(&b':')
            && fields(line).last().and_then(number::<u32>).is_some_and(|year| year > 90);
        messages.extend(is_start.then(Vec::new));
        let last = messages.len() - 1;
        messages[last].extend(line);
    }
    messages.retain(|message| !message.is_empty());
    messages
}

fn unquoted_printable(text: &[u8]) -> Vec<u8> {
    let mut pieces = text.split_str("=");
    let mut out = cat!(pieces.next());
    for piece in pieces {
        match piece.get(..2).and_then(|hex| u8::from_str_radix(&string(hex), 16).ok()) {
            Some(byte) => put!(out, [byte][..], piece[2..]),
            None => out.extend(piece.strip_prefix(b"\n").map_or_else(|| cat!("=", piece), <[u8]>::to_vec)),
        }
    }
    out
}

fn from_charset(label: &[u8], text: Vec<u8>) -> Vec<u8> {
    encoding_rs::Encoding::for_label(label)
        .map(|encoding| cat!(encoding.decode_without_bom_handling(&text).0))
        .unwrap_or(text)
}

/// A header's value without its `=?charset?q?…?=`.
fn decoded(mut text: &[u8]) -> Vec<u8> {
    let mut out = Vec::new();
    while let Some((before, rest)) = text.split_once_str("=?") {
        let [charset, method, rest] = rest.splitn_str(3, "?").collect::<Vec<_>>()[..] else { break };
        let Some((word, after)) = rest.split_once_str("?=") else { break };
        let word = if method.eq_ignore_ascii_case(b"b") {
            STANDARD.decode(word).unwrap_or_default()
        } else {
            unquoted_printable(&word.replace("_", " "))
        };
        put!(out, (!before.trim_ascii().is_empty()).then_some(before), from_charset(charset, word));
        text = after;
    }
    cat!(out, text)
}

/// The headers that `text` starts with, by their names in lower case, and what follows them.
fn headers(text: &[u8]) -> (HashMap<String, Vec<u8>>, &[u8]) {
    let (head, body) = crate::store::object::split(text);
    let unfolded = head.replace("\n ", " ").replace("\n\t", " ");
    (
        unfolded
            .lines()
            .filter_map(|line| line.split_once_str(":"))
            .map(|(name, value)| (string(name).to_lowercase(), decoded(value.trim_ascii())))
            .collect(),
        body,
    )
}

fn without_tags(mut subject: &[u8]) -> &[u8] {
    loop {
        subject = match subject {
            [b'r' | b'R', b'e' | b'E', b':', rest @ ..] | [b' ' | b'\t' | b':', rest @ ..] => rest,
            [b'[', ..] if subject.contains(&b']') => subject.split_once_str("]").map_or(subject, |parts| parts.1),
            _ => return subject,
        };
    }
}

impl Mail {
    pub fn parse(text: &[u8], keeps_subject: bool) -> Result<Self> {
        let starts_patch = |line: &[u8]| {
            line.starts_with(b"diff -")
                || line.starts_with(b"Index: ")
                || line.starts_with(b"--- ")
                || line.trim_ascii_end() == b"---"
        };
        let (mut found, body) = if starts_patch(first_line(text)) { (HashMap::default(), text) } else { headers(text) };
        let kind = found.remove("content-type").unwrap_or_default().to_ascii_lowercase();
        if kind.starts_with(b"multipart/") {
            die!("mail with attachments is not supported here");
        }
        let body = match &*found.remove("content-transfer-encoding").unwrap_or_default().to_ascii_lowercase() {
            b"quoted-printable" => unquoted_printable(body),
            b"base64" => STANDARD
                .decode(fields(body).collect::<Vec<_>>().concat())
                .map_err(|error| fatal!("the mail is not valid base64: ", error.to_string()))?,
            _ => body.to_vec(),
        };
        let length = body.lines_with_terminator().take_while(|line| !starts_patch(line)).map(<[u8]>::len).sum();
        let (mut message, patch) = body.split_at(length);
        if ["From: ", "Subject: ", "Date: "].iter().any(|name| message.starts_with(name.as_bytes())) {
            let (inner, rest) = headers(message);
            found.extend(inner);
            message = rest;
        }
        let subject = found.remove("subject").unwrap_or_default();
        let person = |text: Vec<u8>| {
            let who = Signature::parse(&if text.contains(&b'<') { text } else { cat!(text, " <", text, ">") });
            Signature { name: crate::text::unquote(&who.name).map_or(who.name.clone(), |found| found.0), ..who }
        };
        Ok(Self {
            from: found.remove("from").map(person),
            date: found.remove("date"),
            subject: if keeps_subject {
                subject
            } else {
                fields(without_tags(&subject)).collect::<Vec<_>>().join(&b' ')
            },
            body: from_charset(
                kind.split_once_str("charset=").map_or(&[][..], |parts| parts.1.trim_with(|letter| letter == '"')),
                message.to_vec(),
            ),
            patch: patch.to_vec(),
        })
    }
}
