//! What GNU sed makes of anchors in a repeated group, when the regex is an address.
//!
//! glibc writes `(…){N}` out as copies, and forgets an anchor that a copy follows. sed first asks its own automaton,
//! which hides that, unless the pattern has a set of multibyte characters: then it asks only whether a looser pattern
//! matches. So in UTF-8 `/(a([^a]|$)){2}/` selects `aa`, and a script that was written on Linux has seen it do so.

use super::Options;
use super::ast::{Look, Node, UNBOUNDED};
use super::set::SetBuilder;

const MAX_COPIED_NODES: usize = 10_000;

fn has(node: &Node, test: fn(&Node) -> bool) -> bool {
    test(node) || node.children().iter().any(|child| has(child, test))
}

fn is_anchor(node: &Node) -> bool {
    matches!(node, Node::Look(_))
}

fn repeat(node: Node, min: usize, max: usize) -> Node {
    Node::Repeat { node: Box::new(node), min, max, greedy: true }
}

/// The two patterns that a subject must both match, if that differs from matching `tree`.
pub(super) fn stand_ins(tree: &Node, options: Options) -> Option<[Node; 2]> {
    let is_affected = has(tree, |node| matches!(node, Node::Repeat { max: 2.., node, .. } if has(node, is_anchor)))
        && has(tree, |node| matches!(node, Node::Set(set) if set.multibyte && !set.is_dot()))
        && !has(tree, |node| matches!(node, Node::Backref { .. }))
        && written_size(tree) <= MAX_COPIED_NODES;
    is_affected.then(|| [loosened(tree, options), written_out(tree, false, false)])
}

fn written_size(node: &Node) -> usize {
    let copies = match *node {
        Node::Repeat { min, max: UNBOUNDED, .. } => min + 1,
        Node::Repeat { max, .. } => max,
        _ => 1,
    };
    node.children().iter().map(written_size).fold(1, usize::saturating_add).saturating_mul(copies)
}

/// Each multibyte set stands for any text.
fn loosened(node: &Node, options: Options) -> Node {
    let children = || node.children().iter().map(|child| loosened(child, options)).collect();
    match *node {
        Node::Set(ref set) if set.multibyte && !set.is_dot() => {
            repeat(SetBuilder::new(options).finish(true), 0, UNBOUNDED)
        }
        Node::Look(Look::Word(..)) => Node::Empty,
        Node::Group(..) | Node::Concat(_) => Node::concat(children()),
        Node::Alternate(_) => Node::Alternate(children()),
        Node::Repeat { min, max, .. } => repeat(Node::concat(children()), min, max),
        _ => node.clone(),
    }
}

/// `node` with its repeats written out, less the anchors that are forgotten.
fn written_out(node: &Node, in_copy: bool, copy_follows: bool) -> Node {
    match *node {
        Node::Look(_) if copy_follows => Node::Empty,
        Node::Group(_, ref body) => written_out(body, in_copy, copy_follows),
        Node::Alternate(ref branches) => {
            Node::Alternate(branches.iter().map(|branch| written_out(branch, in_copy, copy_follows)).collect())
        }
        Node::Concat(ref parts) => {
            let follows = |index: usize| if index + 1 == parts.len() { copy_follows } else { in_copy };
            Node::concat(parts.iter().enumerate().map(|(at, part)| written_out(part, in_copy, follows(at))).collect())
        }
        Node::Repeat { node: ref body, min, max, .. } if has(body, is_anchor) => {
            // The loop or the choice that comes after the required turns is not itself a copy.
            let turn = |index: usize| {
                let follows = if index + 1 == max {
                    copy_follows
                } else {
                    in_copy || (index + 1 != min && (index < min || max != UNBOUNDED))
                };
                written_out(body, in_copy || index > 0, follows)
            };
            let optional = match max - min {
                0 => Node::Empty,
                _ if max == UNBOUNDED => repeat(turn(min), 0, UNBOUNDED),
                1 => repeat(turn(min), 0, 1),
                more => {
                    let earlier = repeat(turn(max - 2), 0, more - 1);
                    repeat(Node::concat(vec![earlier, turn(max - 1)]), 0, 1)
                }
            };
            Node::concat((0..min).map(turn).chain([optional]).collect())
        }
        _ => node.clone(),
    }
}
