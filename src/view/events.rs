//! A step, and the things that can happen in one.

use std::fmt;

use super::machine::{Frame, Id, Machine, Node, Value};
use super::words::Words;
use crate::machine::{CONSOLE_PORT, Code, FIELDS, Op, Place, SAVED, Tag};
use crate::sim::Outcome;

/// A value, with its node as it was at the time.
#[derive(Clone, Copy, Debug)]
pub struct Seen(pub Value, pub Option<Node>);

#[derive(Clone, Debug)]
pub enum Event {
    Started,
    /// For this many cycles, for the collector.
    Waited(u64),
    /// A unit of a template compared its operands.
    Tested {
        by: (Code, usize),
        op: Op,
        operands: [Value; 2],
        holds: bool,
    },
    Computed {
        op: Op,
        operands: [Value; 2],
        result: Value,
    },
    Allocated(Node),
    /// By a call.
    Pushed(Frame),
    /// To the machine's next template.
    Jumped,
    /// The value of a variable is wanted, by a new frame or by the one on top.
    Demanded {
        by: Code,
        subject: Seen,
        frame: Option<Frame>,
    },
    /// An unknown function.
    Applied {
        function: Seen,
        args: [Value; SAVED],
        count: usize,
    },
    Returned(Seen),
    /// A constructor or function that has no node.
    ReturnedFields(Tag, [Value; FIELDS]),
    /// An evaluated thunk stood for this other one.
    Forwarded(Node),
    /// The top frame will update this thunk.
    Began(Id),
    /// This thunk will have the value of the one that the top frame updates.
    Joined(Node),
    Freed(Node),
    Updated(Node),
    Filled {
        old: Node,
        new: Node,
    },
    Mended(Node),
    CollectionBegan,
    Shortcut(Node),
    /// It freed this many nodes.
    CollectionEnded(usize),
    /// With the message of `error`.
    Stopped(Outcome, Vec<u8>),
}

impl Event {
    /// The node that it allocated or overwrote.
    pub fn written(&self) -> Option<Id> {
        match self {
            Event::Began(id) => Some(*id),
            Event::Allocated(node)
            | Event::Joined(node)
            | Event::Updated(node)
            | Event::Filled { new: node, .. }
            | Event::Mended(node)
            | Event::Shortcut(node) => Some(node.id),
            _ => None,
        }
    }

    /// The byte that it wrote to a device.
    pub fn stored(&self, port: i64) -> Option<u8> {
        match *self {
            Event::Computed {
                op: Op::Store, operands: [Value::Atom(to), Value::Atom(it)], ..
            } if to.value == port => Some(it.value as u8),
            _ => None,
        }
    }
}

/// A template that took effect, with the cycles that led up to it and finished it; or news of the
/// collector; or the end. It prints as one line.
pub struct Step<'a> {
    /// Counted from 0.
    pub cycle: u64,
    /// The expression that it ran.
    pub place: Option<&'a Place>,
    pub(super) events: &'a [Event],
    /// As the step leaves it.
    pub(super) machine: &'a Machine,
    pub(super) words: &'a Words<'a>,
}

impl Step<'_> {
    /// The heading for the lines that steps print as.
    pub const HEADING: &'static str = "  cycle depth  where and what";

    /// What the step wrote to the console.
    pub fn printed(&self) -> impl Iterator<Item = u8> {
        self.events.iter().filter_map(|event| event.stored(CONSOLE_PORT))
    }
}

impl fmt::Display for Step<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:>7} {:>5}  ", self.cycle, self.machine.stack.len())?;
        if let Some(Place { file, line, column, function, .. }) = self.place {
            let file = file.rsplit('/').next().unwrap_or(file);
            write!(f, "{file}:{line}:{column} in {function}: ")?;
        }
        f.write_str(&self.sentence())
    }
}
