//! What must hold of the heap once a template has filled the registers and the node in hand.

use rustc_hash::FxHashMap;

use super::Simulator;
use crate::machine::{Address, Atom, Header, Kind};

impl Simulator {
    /// From now on, walks the heap at every template. It is slow, and meant for tests.
    ///
    /// A step then panics at a pointer to a free node, at an unshared pointer that has a copy,
    /// and at a wrong hint that the core would not recognise as stale.
    pub fn checked(self) -> Simulator {
        Simulator { checked: true, ..self }
    }

    #[cold]
    pub(super) fn check_invariants(&self) {
        let state = &self.state;
        let require = |holds: bool, address: Address, complaint: &str| {
            let (template, cycle) = (state.template, self.stats.cycles);
            assert!(holds, "node {address} {complaint}, at template {template} in cycle {cycle}");
        };
        for address in state.stack.iter().filter_map(|frame| frame.update) {
            require(!self.heap.is_free(address), address, "is free but awaits its value");
        }

        let saved = state.stack.iter().flat_map(|frame| frame.saved);
        let mut pending: Vec<Atom> = saved.chain(state.registers).chain(state.fields).collect();
        let mut reached_shared = FxHashMap::default();
        while let Some(atom) = pending.pop() {
            if !atom.is_pointer() {
                continue;
            }
            let address = atom.address();
            let node = &self.heap[address];
            require(!self.heap.is_free(address), address, "is free but reachable");
            let hint_will_do = match (node.header, atom.is_thunk()) {
                (Header::Thunk(code) | Header::Select(_, code), true) => code == atom.hint(),
                (_, true) => true,
                (header, false) => header == Header::Data(atom.hint()),
            };
            require(hint_will_do, address, "is not what a pointer's hint says");
            if let Some(shared) = reached_shared.insert(address, atom.is_shared()) {
                require(shared && atom.is_shared(), address, "has a copy of its unshared pointer");
                continue;
            }
            // A thunk's fields are read once. Those of shared data are marked as they are read.
            match (node.header, atom.kind) {
                (Header::Hole(_), _) => {}
                (Header::Thunk(_) | Header::Select(..), _) | (_, Kind::Data) => {
                    pending.extend(node.fields)
                }
                _ => pending.extend(node.fields.map(Atom::shared)),
            }
        }
    }
}
