//! The marker: a loop of four stages, through which one pointer can pass each cycle.
//!
//! A pointer is picked from a queue. Its mark is tested and set, and if that is news it goes on
//! the grey stack. From there its node is read, and the node's pointers join the queue.

use std::collections::VecDeque;

use super::shortcut::Shortcut;
use crate::machine::{Address, Atom, Config, Node, QUEUE_BUSY, REGISTERS};
use crate::sim::Frame;
use crate::sim::heap::Heap;

/// The pointers in one node, frame or set of registers.
pub(super) type Pointers = [Option<Address>; REGISTERS];

pub(super) fn pointers(atoms: &[Atom]) -> Pointers {
    std::array::from_fn(|n| {
        atoms.get(n).filter(|atom| atom.is_pointer()).map(|atom| atom.address())
    })
}

pub(super) fn frame_pointers(frame: &Frame) -> Pointers {
    let mut found = pointers(&frame.saved);
    found[REGISTERS - 1] = frame.update;
    found
}

/// Takes pointers a set at a time, and gives them one at a time.
#[derive(Default)]
pub(super) struct Queue {
    /// Each with whether it ends its set.
    pointers: VecDeque<(Address, bool)>,
    sets: u32,
}

impl Queue {
    pub fn push(&mut self, set: Pointers) {
        let before = self.pointers.len();
        self.pointers.extend(set.into_iter().flatten().map(|address| (address, false)));
        if let Some(last) = self.pointers.range_mut(before..).next_back() {
            last.1 = true;
            self.sets += 1;
        }
    }

    fn pop(&mut self) -> Option<Address> {
        let (address, last) = self.pointers.pop_front()?;
        self.sets -= last as u32;
        Some(address)
    }
}

/// A read whose data comes in the next cycle.
enum Read {
    Frame(Pointers),
    Node { address: Address, node: Node, old: bool },
}

#[derive(Default)]
pub(super) struct Marker {
    pub found: Queue,
    rescued: Queue,
    /// On its way from the reducer to `rescued`.
    rescuing: Option<Pointers>,
    testing: Option<Address>,
    grey: Vec<Address>,
    reading: Option<Read>,
    /// A node that was read while the shortcut was busy.
    retry: Option<Address>,
    shortcut: Option<Shortcut>,
    /// How many frames, from the bottom of the stack, are still to be scanned.
    pub unscanned: usize,
    depth: usize,
    pub visited: u64,
    patience: u32,
}

impl Marker {
    pub fn new(config: &Config) -> Marker {
        Marker { patience: config.patience(), ..Marker::default() }
    }

    pub fn rescue(&mut self, set: Option<Pointers>) {
        self.rescuing = set;
    }

    pub fn greys(&self) -> u32 {
        self.grey.len() as u32
    }

    pub fn is_idle(&self) -> bool {
        self.grey.is_empty()
            && self.found.sets + self.rescued.sets == 0
            && self.rescuing.is_none()
            && self.testing.or(self.retry).is_none()
            && self.reading.is_none()
            && self.shortcut.is_none()
            && self.unscanned == 0
    }

    pub fn holds_reducer(&self) -> bool {
        // The depth is a cycle old, and a frame may have been popped since.
        (self.unscanned != 0 && self.depth <= self.unscanned + 1)
            || self.rescued.sets >= QUEUE_BUSY
            || self.shortcut.as_ref().is_some_and(Shortcut::holds_reducer)
    }

    /// Gives a node to overwrite, in a cycle in which the reducer writes none.
    pub fn step(&mut self, heap: &mut Heap, stack: &[Frame]) -> Option<(Address, Node)> {
        self.depth = stack.len();
        let room = self.found.sets < QUEUE_BUSY;
        let chasing = self.shortcut.is_some();
        let landed = self.reading.take();

        if room && self.unscanned > 0 {
            heap.uses.scanned = Some(self.unscanned as u32);
            self.unscanned -= 1;
            self.reading = Some(Read::Frame(frame_pointers(&stack[self.unscanned])));
        } else if room
            && !chasing
            && let Some(address) = self.retry.or(self.grey.last().copied())
            && let Some(node) = heap.peek(address)
        {
            self.reading = Some(Read::Node { address, node, old: heap.is_old(address) });
            self.retry.take().or_else(|| self.grey.pop());
        }

        if let Some(address) = self.testing.filter(|&address| heap.mark(address)) {
            self.grey.push(address);
        }
        self.testing = self.rescued.pop().or_else(|| self.found.pop());
        self.rescued.push(self.rescuing.take().unwrap_or_default());

        let mut rewrite = None;
        if let Some(end) = self.shortcut.as_mut().and_then(|shortcut| shortcut.step(heap)) {
            self.found.push(pointers(&[end.reached]));
            rewrite = end.overwrite;
            self.shortcut = None;
        }
        match landed {
            Some(Read::Frame(set)) => self.found.push(set),
            Some(Read::Node { address, .. }) if chasing => self.retry = Some(address),
            Some(Read::Node { address, node, old: true }) => {
                self.visited += 1;
                self.shortcut = Shortcut::start(address, &node, heap, self.patience);
                if self.shortcut.is_none() {
                    self.found.push(pointers(&node.fields));
                }
            }
            _ => {}
        }
        rewrite
    }
}
