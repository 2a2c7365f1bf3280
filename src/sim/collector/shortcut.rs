//! Short-cuts selector thunks and indirections, which would otherwise keep garbage alive.
//!
//! It follows a chain of them as far as it has been evaluated, and overwrites the first with
//! what it reached. Only that is marked, so the rest of the chain can be swept.

use crate::machine::{ALLOCS, Address, Atom, Header, Kind, Node, Tag};
use crate::sim::heap::Heap;

pub(super) struct Shortcut {
    origin: Address,
    /// The reducer has written to the origin since it was read.
    disturbed: bool,
    /// What the origin stands for if `advanced`, and its first field if not.
    reached: Atom,
    advanced: bool,
    /// The selection that waits for its constructor.
    selecting: Option<(u8, Tag)>,
    next: Address,
    /// Reads left. A chain that uses them up is a cycle, and its origin a black hole.
    patience: u32,
    stage: Stage,
}

#[derive(Clone, Copy)]
enum Stage {
    Read,
    Look(Node),
    /// The reducer finishes its last transfer.
    Stop,
    /// Its last write comes into view.
    Settle,
    End,
}

pub(super) struct End {
    pub reached: Atom,
    pub overwrite: Option<(Address, Node)>,
}

/// The selection that a node makes, if it has something to select from.
fn selection(node: &Node) -> Option<(u8, Tag)> {
    match node.header {
        Header::Select(field, _) if node.fields[0].is_pointer() => {
            Some((field, node.fields[1].hint()))
        }
        _ => None,
    }
}

impl Shortcut {
    pub fn start(origin: Address, node: &Node, heap: &Heap, patience: u32) -> Option<Shortcut> {
        let (first, selecting) = (node.fields[0], selection(node));
        (selecting.is_some() || node.header == Header::Value && first.is_thunk()).then(|| {
            Shortcut {
                origin,
                disturbed: heap.writes[ALLOCS] == Some(origin),
                reached: first,
                advanced: false,
                selecting,
                next: first.address(),
                patience,
                stage: Stage::Read,
            }
        })
    }

    pub fn holds_reducer(&self) -> bool {
        self.advanced && matches!(self.stage, Stage::Stop | Stage::Settle | Stage::End)
    }

    pub fn step(&mut self, heap: &mut Heap) -> Option<End> {
        self.disturbed |= heap.writes[ALLOCS] == Some(self.origin);
        self.stage = match self.stage {
            Stage::Read => heap.peek(self.next).map_or(Stage::Read, Stage::Look),
            Stage::Look(node) => match self.look(&node) {
                Some(pointer) if self.patience > 0 => {
                    (self.next, self.patience) = (pointer.address(), self.patience - 1);
                    Stage::Read
                }
                _ if self.advanced => Stage::Stop,
                _ => Stage::End,
            },
            Stage::Stop => Stage::Settle,
            Stage::Settle => Stage::End,
            Stage::End => {
                let node = match self.patience {
                    0 => Node::hole(self.reached.hint()),
                    _ => Node::value(self.reached.shared()),
                };
                let overwrite = (self.advanced && !self.disturbed).then_some((self.origin, node));
                return Some(End { reached: self.reached, overwrite });
            }
        };
        None
    }

    /// Follows one link, and gives the pointer to follow next.
    fn look(&mut self, node: &Node) -> Option<Atom> {
        let first = node.fields[0];
        self.reached = match (node.header, self.selecting) {
            (Header::Data(tag), Some((field, wanted))) if tag == wanted => {
                node.fields[field as usize]
            }
            (Header::Data(tag), None) => Atom::pointer(Kind::SharedData, self.next, tag),
            (Header::Value, None) => first,
            (Header::Value, Some(_)) => return first.is_pointer().then_some(first),
            (Header::Select(..), None) => {
                self.selecting = selection(node);
                return self.selecting.map(|_| first);
            }
            _ => return None,
        };
        (self.advanced, self.selecting) = (true, None);
        self.reached.is_thunk().then_some(self.reached)
    }
}
