//! What a run has cost. The core itself keeps none of these.

use super::pager::Stall;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stats {
    /// All clock cycles.
    pub cycles: u64,
    /// Cycles in which reduction waited for the collector.
    pub gc_cycles: u64,
    /// Cycles in which the core was frozen for its external heap. Some count above too.
    pub memory_cycles: u64,
    /// The longest wait for the collector.
    pub longest_pause: u64,
    pub collections: u64,
    /// The most nodes that one collection found alive.
    pub peak_live: u64,
    /// The most frames on the stack.
    pub peak_stack: u64,
    pause: u64,
}

impl Stats {
    /// Counts one step, which was late by `stall`.
    #[inline]
    pub(super) fn note_step(&mut self, waiting: bool, stall: Stall) {
        self.cycles += 1 + stall.cycles;
        self.memory_cycles += stall.cycles;
        let waited = if waiting { 1 + stall.cycles } else { stall.for_collector };
        if waited != 0 {
            self.gc_cycles += waited;
            self.longest_pause = self.longest_pause.max(self.pause + waited);
        }
        self.pause = if waiting { self.pause + waited } else { 0 };
    }
}

/// The events at one template.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// Cycles in which it took effect.
    pub runs: u64,
    /// Cycles in which a test failed.
    pub exits: u64,
    /// Cycles in which it left by its exit for unready operands.
    pub unready: u64,
    /// Cycles in which it waited for a slow operation or a device.
    pub waits: u64,
    /// Cycles lost because a thunk that it went to evaluate had been evaluated already.
    pub stale: u64,
    /// Runs in which the atom to evaluate was a pointer to a thunk, stale or not.
    pub thunks: u64,
    /// Nodes allocated.
    pub allocated: u64,
    /// Lazy and speculative operations that gave a value.
    pub speculated: u64,
    /// Speculative operations that built their thunk.
    pub deferred: u64,
}

impl Counts {
    pub fn cycles(&self) -> u64 {
        self.runs + self.exits + self.unready + self.waits + self.stale
    }
}
