//! `tsort`.

use std::collections::{BTreeMap, VecDeque};

use bstr::ByteSlice;
use sunaba_process::{Command, Errno, Failure, Outcome, Process};
use sunaba_text::quote;

use super::common;
use crate::report;

pub(super) const COMMAND: Command =
    Command::new("tsort", "Order words so that the first of each pair comes before the second.", "[FILE]", run);

/// Nodes are numbered in the order of their names, which with the order of edges decides GNU's output.
#[derive(Default)]
struct Node<'a> {
    name: &'a [u8],
    predecessors: usize,
    successors: Vec<usize>,
}

fn run(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    report::at_most(1, &args.operands)?;
    let name = common::or_stdin(&args.operands)[0];
    let text = common::open(process, name)?.read_all()?;
    let words = || text.split(|&byte| common::is_blank(byte)).filter(|word| !word.is_empty());
    let mut numbers = BTreeMap::new();
    for word in words() {
        process.check()?;
        numbers.insert(word, 0);
    }
    numbers.values_mut().enumerate().for_each(|(index, number)| *number = index);
    let mut nodes: Vec<_> = numbers.keys().map(|&name| Node { name, ..Node::default() }).collect();
    let mut ends = words().map(|word| numbers[word]);
    while let Some(first) = ends.next() {
        process.check()?;
        let odd = || Failure::new(format_args!("{}: input contains an odd number of tokens", quote::if_needed(name)));
        let second = ends.next().ok_or_else(odd)?;
        if first != second {
            nodes[first].successors.push(second);
            nodes[second].predecessors += 1;
        }
    }
    let mut ready: VecDeque<usize> = (0..nodes.len()).filter(|&node| nodes[node].predecessors == 0).collect();
    let mut status = 0;
    for _ in 0..nodes.len() {
        while ready.is_empty() {
            process.warn(format_args!("{}: input contains a loop:", quote::if_needed(name)));
            status = 1;
            let freed = break_loop(process, &mut nodes)?;
            ready.extend(Some(freed).filter(|&freed| nodes[freed].predecessors == 0));
        }
        let Some(node) = ready.pop_front() else { break };
        process.stdout().write_line(nodes[node].name, b'\n')?;
        for successor in std::mem::take(&mut nodes[node].successors).into_iter().rev() {
            nodes[successor].predecessors -= 1;
            ready.extend((nodes[successor].predecessors == 0).then_some(successor));
        }
    }
    Ok(status)
}

/// Walks backwards along edges until a node repeats, reports that loop and removes its last edge.
/// Returns the node that the edge led to.
fn break_loop(process: &Process, nodes: &mut [Node<'_>]) -> Result<usize, Errno> {
    let mut node = nodes.iter().position(|node| node.predecessors > 0).unwrap_or(0);
    let mut trail: Vec<usize> = Vec::new();
    loop {
        process.check()?;
        let target = node;
        let mut others = (target + 1..nodes.len()).chain(0..target);
        node = others.find(|&other| nodes[other].successors.contains(&target)).ok_or(Errno::EINVAL)?;
        if let Some(start) = trail.iter().position(|&seen| seen == node) {
            trail[start..].iter().rev().for_each(|&member| process.warn(nodes[member].name.as_bstr()));
            if let Some(edge) = nodes[node].successors.iter().rposition(|&successor| successor == target) {
                nodes[node].successors.remove(edge);
            }
            nodes[target].predecessors -= 1;
            return Ok(target);
        }
        trail.push(node);
    }
}
