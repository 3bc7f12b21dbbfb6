//! Filters of lines and characters.

use sunaba_process::Command;

mod cat;
mod column;
mod comm;
mod common;
mod csplit;
mod cut;
mod ends;
mod expand;
mod expr;
mod factor;
mod fmt;
mod fold;
mod head;
mod join;
mod nl;
mod numfmt;
mod od;
mod paste;
mod pr;
mod ranges;
mod rev;
mod seq;
mod shuf;
mod sort;
mod sorted;
mod split;
mod tabs;
mod tac;
mod tail;
mod tee;
mod tr;
mod tsort;
mod unexpand;
mod uniq;
mod wc;
mod yes;

pub(crate) static COMMANDS: &[Command] = &[
    cat::COMMAND,
    column::COMMAND,
    comm::COMMAND,
    csplit::COMMAND,
    cut::COMMAND,
    expand::COMMAND,
    expr::COMMAND,
    factor::COMMAND,
    fmt::COMMAND,
    fold::COMMAND,
    head::COMMAND,
    join::COMMAND,
    nl::COMMAND,
    numfmt::COMMAND,
    od::COMMAND,
    paste::COMMAND,
    pr::COMMAND,
    rev::COMMAND,
    seq::COMMAND,
    shuf::COMMAND,
    sort::COMMAND,
    split::COMMAND,
    tac::COMMAND,
    tail::COMMAND,
    tee::COMMAND,
    tr::COMMAND,
    tsort::COMMAND,
    unexpand::COMMAND,
    uniq::COMMAND,
    wc::COMMAND,
    yes::COMMAND,
];
