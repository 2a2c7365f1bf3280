//! Read access to the simulator, for whoever wants to tell what each cycle did.

use std::array;

use super::state::Arrival;
use super::{Counts, Devices, Frame, Simulator, Status, alu};
use crate::machine::{
    ALLOCS, ALUS, Address, Atom, Code, FIELDS, Header, Mode, Node, Phase, REGISTERS, Source,
    Template,
};

/// What the reducer did in a cycle, after finishing its last transfer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    /// The template took effect.
    Ran,
    /// One of the template's tests failed.
    Exited,
    /// It entered what an evaluated thunk stands for.
    Detoured,
    /// It waited, found an operand unready, or had a fault.
    Idle,
}

/// The write to the heap that finished a transfer, or else the collector's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Write {
    /// A thunk that was entered is now a hole, or stands for the thunk that the top frame updates.
    Entered(Node),
    Freed,
    /// An update or a fill.
    Result(Node),
    /// A stale pointer in this node was replaced.
    Mended(Node),
    Shortcut(Node),
}

#[derive(Clone, Copy, Debug)]
pub struct Cycle {
    pub template: Code,
    pub activity: Activity,
    pub write: Option<(Address, Write)>,
    pub allocated: [Option<(Address, Node)>; ALLOCS],
}

/// What one ALU did.
#[derive(Clone, Copy, Debug)]
pub enum Operation {
    Test { operands: [Atom; 2], holds: bool },
    Result { operands: [Atom; 2], result: Atom },
}

impl Simulator {
    /// As [`Simulator::step`], and says what happened.
    pub fn inspect_step(&mut self, devices: &mut impl Devices) -> Cycle {
        let (template, previous) = (self.state.template, self.state.previous);
        let tally = |counts: &[Counts]| {
            let tried = &counts[template as usize];
            (tried.runs, tried.exits, counts[previous as usize].stale)
        };
        let (before, arrival) = (tally(&self.counts), self.state.arrival);
        let is_running = self.status == Status::Running;
        self.step(devices);
        let activity = match tally(&self.counts) {
            (runs, ..) if runs > before.0 => Activity::Ran,
            (_, exits, _) if exits > before.1 => Activity::Exited,
            (.., stale) if stale > before.2 => Activity::Detoured,
            _ => Activity::Idle,
        };
        let written = |slot: usize| {
            self.heap.writes[slot].filter(|_| is_running).map(|it| (it, self.heap[it]))
        };
        let write = written(ALLOCS).map(|(address, node)| {
            let write = match (arrival, node.header) {
                _ if self.heap.is_free(address) => Write::Freed,
                (None, _) => Write::Shortcut(node),
                (Some(Arrival::Thunk { .. }), Header::Data(_)) => Write::Mended(node),
                (Some(Arrival::Thunk { .. }), _) => Write::Entered(node),
                (Some(_), _) => Write::Result(node),
            };
            (address, write)
        });
        Cycle { template, activity, write, allocated: array::from_fn(written) }
    }

    /// What the ALUs did in the last cycle, in which `template` ran or exited. A speculation that
    /// built its thunk did nothing.
    pub fn operations(&self, template: &Template) -> [Option<Operation>; ALUS] {
        let atom = |source| self.source(source);
        array::from_fn(|unit| {
            let it = template.alus[unit]?;
            let operands @ [left, right] = [it.left, it.right].map(atom);
            alu::ready(it.op, left, right).then(|| match it.mode {
                Mode::Test => Operation::Test { operands, holds: alu::holds(it.op, left, right) },
                _ => Operation::Result { operands, result: atom(Source::Alu(unit as u8)) },
            })
        })
    }

    /// The atom that a source stood for in the last template that was tried.
    pub fn source(&self, source: Source) -> Atom {
        self.sources.get(source.index() as u8)
    }

    /// The registers, and the node in hand.
    pub fn in_hand(&self) -> ([Atom; REGISTERS], [Atom; FIELDS]) {
        (self.state.registers, self.state.fields)
    }

    /// From the bottom up.
    pub fn stack(&self) -> &[Frame] {
        &self.state.stack
    }

    /// Whether nothing is left to do of the last transfer.
    pub fn is_settled(&self) -> bool {
        self.state.arrival.is_none() && self.state.detour.is_none()
    }

    /// Whether the core has stopped, though it may not have said so yet.
    pub fn is_stopping(&self) -> bool {
        self.status != Status::Running
    }

    pub fn is_free(&self, address: Address) -> bool {
        self.heap.is_free(address)
    }

    pub fn collector_phase(&self) -> Phase {
        self.collector.phase
    }
}
