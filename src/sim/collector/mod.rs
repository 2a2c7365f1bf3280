//! The collector: mark and sweep, beside the reducer.
//!
//! It keeps whatever was reachable when it took its snapshot of the roots, and whatever has been
//! written since. The reducer waits only for the snapshot, or when it gets too far ahead.

mod marker;
mod shortcut;

use super::Stats;
use super::heap::{Banks, Heap};
use super::pager::Heights;
use super::state::State;
use crate::machine::{Atom, BANKS, Config, FIELDS, PACE, Phase, STARVED, STOCKED, Size};
use marker::{Marker, frame_pointers, pointers};

/// What the collector asks of the reducer in one cycle.
#[derive(Clone, Copy, Debug)]
pub(super) struct Orders {
    pub wait: bool,
    /// Pointers that leave an old node must be [rescued](Collector::rescue).
    pub marking: bool,
    pub exhausted: bool,
}

pub(super) struct Collector {
    pub phase: Phase,
    marker: Marker,
    /// The free lists' lengths, which are known a cycle late.
    stock: [u32; BANKS],
    size: Size,
    larger: std::vec::IntoIter<Size>,
    /// Sweeps that have ended since nodes became scarce.
    starved: u32,
    /// The nodes that are being swept have never been used.
    fresh: bool,
    steps: u32,
}

impl Collector {
    pub fn new(config: &Config) -> Collector {
        let mut sizes = config.sizes().into_iter();
        Collector {
            phase: Phase::Sweep,
            marker: Marker::new(config),
            stock: [0; BANKS],
            size: sizes.next().expect("a heap has a size"),
            larger: sizes,
            starved: 0,
            fresh: true,
            steps: 0,
        }
    }

    pub fn heights(&self, state: &State) -> Heights {
        Heights { free: self.stock, grey: self.marker.greys(), frames: state.stack.len() as u32 }
    }

    /// Whether a bank has fewer free nodes than this threshold.
    #[inline]
    fn is_below(&self, threshold: u32) -> bool {
        self.stock.iter().any(|&stock| stock < threshold)
    }

    /// Takes note of the fields of an old node that the reducer is about to overwrite.
    pub fn rescue(&mut self, fields: &[Atom; FIELDS]) {
        self.marker.rescue(Some(pointers(fields)));
    }

    #[inline]
    pub fn step(&mut self, heap: &mut Heap, state: &State, stats: &mut Stats) -> Orders {
        // Most cycles have nothing to collect and nodes in plenty.
        let wanted = self.is_below(self.size.trigger);
        if self.phase == Phase::Idle && !wanted && self.starved == 0 {
            self.hand_over(heap, Banks::MAX);
            return Orders { wait: false, marking: false, exhausted: false };
        }
        self.work(heap, state, stats, wanted)
    }

    fn work(&mut self, heap: &mut Heap, state: &State, stats: &mut Stats, wanted: bool) -> Orders {
        let holding = |least| -> Banks {
            (0..BANKS).fold(0, |banks, bank| banks | Banks::from(self.stock[bank] >= least) << bank)
        };
        // A cycle needs two banks to allocate from, besides the one that it may overwrite.
        let enough = |banks: Banks| banks.count_ones() as usize >= BANKS - 1;
        let stocked = holding(STOCKED);
        let scarce = !enough(holding(self.size.reserve)) && !self.fresh;
        // Doling out the last nodes slowly turns one long pause into many short ones.
        let paced = scarce && !self.steps.is_multiple_of(PACE);
        let orders = Orders {
            wait: paced || !enough(stocked) || self.holds_reducer(),
            marking: self.phase == Phase::Mark,
            exhausted: self.starved == STARVED,
        };

        let mut rewrite = None;
        self.phase = match self.phase {
            Phase::Idle if wanted => Phase::Drain,
            Phase::Idle => Phase::Idle,
            Phase::Drain => Phase::Registers,
            Phase::Registers => {
                self.add_root(heap, state, pointers(&state.registers), Phase::Fields)
            }
            Phase::Fields => self.add_root(heap, state, pointers(&state.fields), Phase::Top),
            Phase::Top => {
                let top = state.stack.last().map(frame_pointers).unwrap_or_default();
                self.add_root(heap, state, top, Phase::Mark);
                self.marker.unscanned = state.stack.len().saturating_sub(1);
                heap.rewind();
                Phase::Mark
            }
            Phase::Mark if self.marker.is_idle() => Phase::Turn,
            Phase::Mark => {
                rewrite = self.marker.step(heap, &state.stack);
                Phase::Mark
            }
            Phase::Turn => {
                // What the reducer let go of in the last cycle of marking is marked already.
                self.marker.rescue(None);
                stats.collections += 1;
                stats.peak_live = stats.peak_live.max(std::mem::take(&mut self.marker.visited));
                Phase::Sweep
            }
            Phase::Sweep if heap.sweep(self.fresh) => Phase::Sweep,
            Phase::Sweep if !self.fresh && self.is_below(self.size.growth) => {
                self.size = self.larger.next().expect("the last size has no threshold of growth");
                self.fresh = true;
                heap.grow(self.size.rows);
                Phase::Sweep
            }
            Phase::Sweep => {
                self.fresh = false;
                self.starved += 1;
                Phase::Idle
            }
        };
        if !scarce {
            self.starved = 0;
        }
        heap.uses.marking = orders.marking;
        self.hand_over(heap, stocked);
        if let Some((address, node)) = rewrite {
            heap.overwrite(address, node);
        }
        orders
    }

    #[inline]
    fn hand_over(&mut self, heap: &mut Heap, stocked: Banks) {
        self.steps = self.steps.wrapping_add(1);
        self.stock = heap.stock();
        heap.start_writes(stocked);
    }

    #[inline]
    fn holds_reducer(&self) -> bool {
        match self.phase {
            Phase::Drain | Phase::Registers | Phase::Fields | Phase::Top => true,
            Phase::Mark => self.marker.holds_reducer(),
            Phase::Idle | Phase::Turn | Phase::Sweep => false,
        }
    }

    fn add_root(
        &mut self,
        heap: &mut Heap,
        state: &State,
        root: marker::Pointers,
        next: Phase,
    ) -> Phase {
        self.marker.step(heap, &state.stack);
        self.marker.found.push(root);
        next
    }
}
