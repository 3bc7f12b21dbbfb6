//! Filters of lines and characters.

use sunaba_process::Command;

mod cat;
mod common;
mod cut;
mod ends;
mod expr;
mod head;
mod od;
mod ranges;
mod seq;
mod sort;
mod tac;
mod tail;
mod tee;
mod tr;
mod uniq;
mod wc;
mod yes;

pub(crate) static COMMANDS: &[Command] = &[
    cat::COMMAND,
    cut::COMMAND,
    expr::COMMAND,
    head::COMMAND,
    od::COMMAND,
    seq::COMMAND,
    sort::COMMAND,
    tac::COMMAND,
    tail::COMMAND,
    tee::COMMAND,
    tr::COMMAND,
    uniq::COMMAND,
    wc::COMMAND,
    yes::COMMAND,
];
