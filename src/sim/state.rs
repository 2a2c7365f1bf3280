//! What the reducer carries from one cycle to the next.

use crate::machine::{Address, Atom, Code, Continuation, FIELDS, Header, REGISTERS, SAVED};

#[derive(Clone, Debug, Default)]
pub(super) struct State {
    pub template: Code,
    pub registers: [Atom; REGISTERS],
    /// The node in hand.
    pub fields: [Atom; FIELDS],
    pub stack: Vec<Frame>,
    pub arrival: Option<Arrival>,
    /// What an evaluated thunk stands for. While this is set the template is the wrong one, as
    /// it came from a stale hint.
    pub detour: Option<Atom>,
    /// The exit for unready operands, when the code memory has fetched the other one.
    pub exit: Option<Code>,
    /// The node in hand belongs to the value register's atom.
    pub opened: bool,
    /// Where the pointer that is being evaluated was read, if in a shared node.
    pub origin: Option<Origin>,
    /// The last template that took effect, to blame for a detour.
    pub previous: Code,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Frame {
    pub then: Continuation,
    /// The thunk to overwrite with the value.
    pub update: Option<Address>,
    pub saved: [Atom; SAVED],
}

/// A field of a node in the heap.
#[derive(Clone, Copy, Debug)]
pub(super) struct Origin {
    pub address: Address,
    pub field: u8,
}

/// What is left to do of the last transfer: at most one write to the heap.
#[derive(Clone, Copy, Debug)]
pub(super) enum Arrival {
    /// The node in hand came from here, and should be a thunk.
    Thunk { address: Address, needed: bool },
    /// The node in hand came from here, through the only pointer to it.
    Consumed(Address),
    /// The node in hand, or for [`Header::Value`] the value, goes here.
    Write(Address, Header),
}

impl Arrival {
    pub fn address(self) -> Address {
        match self {
            Arrival::Thunk { address, .. } | Arrival::Consumed(address) => address,
            Arrival::Write(address, _) => address,
        }
    }
}
