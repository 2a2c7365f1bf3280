//! The state of the core between two steps. Addresses are used again and again, so here a node is
//! known by the count of allocations up to its own.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use crate::machine::{
    self, Address, Atom, Code, Continuation, FIELDS, Header, REGISTERS, SAVED, Source,
};
use crate::sim::{self, Simulator};

/// How many bytes of output are remembered.
const RECENT_BYTES: usize = 4096;

pub type Id = u64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    /// Anything but a pointer.
    Atom(Atom),
    Node(Id),
}

impl Default for Value {
    fn default() -> Value {
        Value::Atom(Atom::ZERO)
    }
}

impl Value {
    pub fn id(self) -> Option<Id> {
        match self {
            Value::Node(id) => Some(id),
            Value::Atom(_) => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Node {
    pub id: Id,
    pub header: Header,
    pub fields: [Value; FIELDS],
    /// The template that allocated it, and as which of its nodes.
    pub birth: (Code, usize),
    /// Its code, if it began as a thunk.
    pub code: Option<Code>,
    /// It is part of a cycle, and has yet to be given its fields.
    pub is_reserved: bool,
    address: Address,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    pub then: Continuation,
    pub update: Option<Id>,
    pub saved: [Value; SAVED],
}

#[derive(Default)]
pub struct Machine {
    /// The template that runs next.
    pub template: Code,
    pub registers: [Value; REGISTERS],
    pub fields: [Value; FIELDS],
    pub stack: Vec<Frame>,
    /// Those that have not been freed, garbage included.
    pub nodes: FxHashMap<Id, Node>,
    /// The end of the output.
    pub printed: VecDeque<u8>,
    pub is_collecting: bool,
    /// How many nodes the collection under way has freed.
    pub swept: usize,
    /// The latest node at each address.
    ids: FxHashMap<Address, Id>,
    allocated: Id,
}

impl Machine {
    pub fn value(&self, atom: Atom) -> Value {
        match atom.is_pointer().then(|| self.ids.get(&atom.address())).flatten() {
            Some(&id) => Value::Node(id),
            None => Value::Atom(atom),
        }
    }

    pub fn node(&self, value: Value) -> Option<Node> {
        self.nodes.get(&value.id()?).copied()
    }

    /// What the next template finds in a register or a field.
    pub fn input(&self, source: Source) -> Value {
        match source {
            Source::Register(n) => self.registers[n as usize],
            Source::Field(n) => self.fields[n as usize],
            _ => Value::default(),
        }
    }

    /// Numbers a new node. All of a cycle's come before any [`Machine::initialise`], as they may
    /// point to each other.
    pub fn allocate(&mut self, address: Address) {
        self.allocated += 1;
        let before = self.ids.insert(address, self.allocated);
        self.swept += before.and_then(|id| self.nodes.remove(&id)).iter().count();
    }

    pub fn initialise(
        &mut self,
        address: Address,
        new: machine::Node,
        birth: (Code, usize),
        is_cyclic: bool,
    ) -> Node {
        let code = match new.header {
            Header::Thunk(code) | Header::Select(_, code) => Some(code),
            _ => None,
        };
        let (id, fields) = (self.ids[&address], new.fields.map(|atom| self.value(atom)));
        let is_reserved = is_cyclic && fields == [Value::default(); FIELDS];
        let node = Node { id, header: new.header, fields, birth, code, is_reserved, address };
        self.nodes.insert(id, node);
        node
    }

    /// Gives the node as it was and as it is.
    pub fn overwrite(&mut self, address: Address, new: machine::Node) -> Option<[Node; 2]> {
        let fields = new.fields.map(|atom| self.value(atom));
        let node = self.nodes.get_mut(self.ids.get(&address)?)?;
        let old = std::mem::replace(
            node,
            Node { header: new.header, fields, is_reserved: false, ..*node },
        );
        Some([old, *node])
    }

    pub fn free(&mut self, address: Address) -> Option<Node> {
        self.nodes.remove(self.ids.get(&address)?)
    }

    /// Forgets the nodes that a collection has freed.
    pub fn sweep(&mut self, simulator: &Simulator) {
        let before = self.nodes.len();
        self.nodes.retain(|_, node| !simulator.is_free(node.address));
        self.swept += before - self.nodes.len();
    }

    /// Catches up with a cycle in which the reducer made a transfer.
    pub fn follow(&mut self, simulator: &Simulator) {
        let (registers, fields) = simulator.in_hand();
        self.template = simulator.template();
        self.registers = registers.map(|atom| self.value(atom));
        self.fields = fields.map(|atom| self.value(atom));
        self.stack.truncate(simulator.stack().len());
        if let Some(&sim::Frame { then, update, saved }) = simulator.stack().get(self.stack.len()) {
            let update = update.and_then(|address| self.ids.get(&address).copied());
            self.stack.push(Frame { then, update, saved: saved.map(|atom| self.value(atom)) });
        }
    }

    pub fn print(&mut self, byte: u8) {
        if self.printed.len() == RECENT_BYTES {
            self.printed.pop_front();
        }
        self.printed.push_back(byte);
    }

    /// The nodes that the reducer holds, and then those of so many frames from the top down.
    pub fn roots(&self, frames: usize) -> impl Iterator<Item = Id> {
        let frames = self.stack.iter().rev().take(frames);
        let saved = frames.flat_map(|it| it.update.map(Value::Node).into_iter().chain(it.saved));
        self.registers.into_iter().rev().chain(self.fields).chain(saved).filter_map(Value::id)
    }
}
