//! Writes `protocol.d.ts`, or tests that it is up to date.
#![expect(clippy::disallowed_methods, reason = "this runs only as a test")]

use std::collections::BTreeMap;

use ts_rs::{Config, TS, TypeVisitor};

use crate::*;

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../protocol.d.ts");
const HEADER: &str = "\
// Generated from crates/protocol by `npm run protocol`: do not edit.
// Only the types that index.d.ts exports are public.
/// <reference types=\"node\" />
";

/// The declarations of all types that have been named so far.
pub(crate) struct Declarations {
    config: Config,
    by_name: BTreeMap<String, String>,
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        T::visit_generics(self);
        // Only a type of ours has a file of its own.
        if T::output_path().is_none() {
            return;
        }
        let text = format!("{}export {}", doc_comment(T::docs()), T::decl(&self.config));
        if self.by_name.insert(T::ident(&self.config), text).is_none() {
            T::visit_dependencies(self);
            T::WithoutGenerics::visit_dependencies(self);
        }
    }
}

impl Declarations {
    pub fn field<T: TS + 'static>(&mut self, name: &str) -> String {
        self.visit::<T>();
        // ts-rs has `null` for `()`, which crosses as no JSON at all.
        let spelt = T::name(&self.config).replace("Attached<null,", "Attached<undefined,");
        format!("{name}: {}", if spelt == "null" { "undefined" } else { &spelt })
    }
}

fn doc_comment(docs: Option<String>) -> String {
    docs.map(|docs| format!("{}\n", docs.trim_end())).unwrap_or_default()
}

pub(crate) fn row(docs: &[&str], name: &str, fields: &[String]) -> String {
    let comment = if docs.is_empty() { String::new() } else { format!("/**{} */\n", docs.join("\n *")) };
    format!("{comment}{name:?}: {{ {} }};\n", fields.join("; "))
}

/// Puts each comment of one line on one line, and each field on its own, which makes Biome keep it so.
fn tidied(text: &str) -> String {
    let text = text.replace("= { ", "= {\n").replace("\n\n/**\n", "\n/**\n");
    let mut pieces = text.split("/**\n *");
    let mut tidy = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.split_once("\n */").filter(|(comment, _)| !comment.contains('\n')) {
            Some((comment, rest)) => tidy += &format!("/**{comment} */{rest}"),
            None => tidy += &format!("/**\n *{piece}"),
        }
    }
    tidy.replace("{ [key in string]: string }", "Record<string, string>")
}

fn generate() -> String {
    let mut file = Declarations { config: Config::new().with_large_int("number"), by_name: BTreeMap::new() };
    let groups = [Call::describe, RemoteCall::describe, MachineCall::describe, ProviderCall::describe];
    let methods = groups.map(|describe| describe(&mut file)).concat().concat();
    let topics = describe_topics(&mut file).concat();
    // What the bridge itself reads and writes, and what is only named in the text of another type.
    file.visit::<(MessageKind, Failure, LogLine, Question<()>, Answer<()>, Caps, JsDate, Details)>();
    let tables =
        [format!("export interface Methods {{\n{methods}}}"), format!("export interface Topics {{\n{topics}}}")];
    let items: Vec<String> = tables.into_iter().chain(file.by_name.into_values()).map(|item| tidied(&item)).collect();
    format!("{HEADER}\n{}\n", items.join("\n\n"))
}

/// Without all that Biome may change when it formats the file.
fn essence(text: &str) -> String {
    text.chars().filter(|&each| !each.is_whitespace() && !",;|\"".contains(each)).collect()
}

#[test]
fn the_typescript_is_up_to_date() {
    let generated = generate();
    if std::env::var_os("SUNABA_WRITE_PROTOCOL").is_some() {
        std::fs::write(PATH, &generated).unwrap();
    }
    let stored = std::fs::read_to_string(PATH).unwrap();
    assert!(essence(&stored) == essence(&generated), "protocol.d.ts is stale: run `npm run protocol`");
}
