//! Which nodes the page shows at each step.
//!
//! A node comes into view when the reducer is near it, and stays until it is freed or its room is
//! needed. So the picture changes little from step to step, however large the heap.

use std::cmp::Reverse;
use std::collections::{BTreeSet, VecDeque};
use std::ops::Range;

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::events::{Event, Step};
use super::machine::{Id, Machine, Node};
use crate::machine::Header;

/// The most nodes in view at once.
pub const CAPACITY: usize = 22;
/// How many of the nearest nodes are always in view.
const NEAREST: usize = 14;
/// The most nodes and roots that are visited to tell garbage from the rest.
const MOST_VISITED: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    New,
    Overwritten,
    Freed,
}

/// A node from some step on.
#[derive(Clone, Copy)]
pub struct Version {
    pub step: usize,
    pub node: Node,
    /// What that step did to it.
    pub change: Option<Change>,
    pub is_garbage: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Arrow {
    pub to: usize,
    /// From a thunk to one of its variables, and so not part of a data structure.
    pub is_captured: bool,
}

/// The time that a node is in view. One that leaves and comes back has two.
pub struct Stay {
    pub steps: Range<usize>,
    pub versions: Vec<Version>,
    /// Those that it has at any time, in order of first appearance.
    pub arrows: Vec<Arrow>,
    /// The last step at which it was among the nearest.
    near: usize,
}

impl Stay {
    fn latest(&self) -> Version {
        self.versions[self.versions.len() - 1]
    }
}

#[derive(Default)]
pub struct Picture {
    /// In order of their first steps.
    pub stays: Vec<Stay>,
    shown: BTreeSet<usize>,
}

impl Picture {
    pub fn add(&mut self, index: usize, step: &Step) {
        let machine = step.machine;
        let written: Vec<_> = step.events.iter().filter_map(Event::written).collect();
        let (reached, is_all) = reach(machine);
        self.shown.retain(|&stay| self.stays[stay].latest().change != Some(Change::Freed));
        for (rank, &id) in written.iter().chain(&reached).enumerate().take(CAPACITY) {
            let is_near = rank < NEAREST;
            match self.find(id) {
                Some(stay) if is_near => self.stays[stay].near = index,
                None if is_near || self.shown.len() < CAPACITY => {
                    let node = machine.nodes.get(&id).filter(|node| !step.words.is_scenery(node));
                    let Some(&node) = node else { continue };
                    let versions =
                        vec![Version { step: index, node, change: None, is_garbage: false }];
                    self.shown.insert(self.stays.len());
                    self.stays.push(Stay {
                        steps: index..index,
                        versions,
                        arrows: Vec::new(),
                        near: index,
                    });
                }
                _ => {}
            }
        }
        while self.shown.len() > CAPACITY {
            let worth = |&stay: &usize| {
                let it = &self.stays[stay];
                (it.near == index, !it.latest().is_garbage, it.near, Reverse(stay))
            };
            let least = self.shown.iter().copied().min_by_key(worth);
            self.shown.retain(|&stay| Some(stay) != least);
        }
        for stay in self.shown.clone() {
            let old = self.stays[stay].latest();
            let id = old.node.id;
            let is_new = |event: &Event| matches!(event, Event::Allocated(node) if node.id == id);
            let change = match machine.nodes.get(&id) {
                None => Some(Change::Freed),
                Some(_) if step.events.iter().any(is_new) => Some(Change::New),
                Some(_) => written.contains(&id).then_some(Change::Overwritten),
            };
            let node = machine.nodes.get(&id).copied().unwrap_or(old.node);
            let is_garbage = old.is_garbage || (is_all && !reached.contains(&id));
            let targets: Vec<_> = node.fields.iter().filter_map(|it| self.find(it.id()?)).collect();
            let stay = &mut self.stays[stay];
            stay.steps.end = index + 1;
            if change.is_some() || (node, is_garbage) != (old.node, old.is_garbage) {
                stay.versions.retain(|version| version.step < index);
                stay.versions.push(Version { step: index, node, change, is_garbage });
            }
            let is_captured = matches!(node.header, Header::Thunk(_) | Header::Select(..));
            for arrow in targets.into_iter().map(|to| Arrow { to, is_captured }) {
                // From the end: a reference's cell gains an arrow with each write.
                if !stay.arrows.iter().rev().any(|&it| it == arrow) {
                    stay.arrows.push(arrow);
                }
            }
        }
    }

    fn find(&self, id: Id) -> Option<usize> {
        self.shown.iter().copied().find(|&stay| self.stays[stay].versions[0].node.id == id)
    }
}

/// Reachable nodes, the nearest first, and whether those are all. Each root counts as a little
/// further off than the one before it.
fn reach(machine: &Machine) -> (Vec<Id>, bool) {
    let (mut reached, mut seen, mut queue) = (Vec::new(), FxHashSet::default(), VecDeque::new());
    let mut roots = machine.roots(MOST_VISITED);
    while reached.len() < MOST_VISITED {
        queue.extend(roots.by_ref().take(2));
        let Some(id) = queue.pop_front() else {
            return (reached, machine.stack.len() <= MOST_VISITED);
        };
        if let Some(node) = machine.nodes.get(&id).filter(|_| seen.insert(id)) {
            reached.push(id);
            queue.extend(node.fields.iter().filter_map(|field| field.id()));
        }
    }
    (reached, false)
}
