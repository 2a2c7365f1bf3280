//! The collector's phases and thresholds.

use serde::Serialize;
use strum::VariantArray;

use super::Config;

#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
#[repr(u8)]
pub enum Phase {
    Idle,
    /// The reducer stops, and finishes its last transfer.
    Drain,
    /// With the next two, takes the snapshot of the roots that are not in RAM.
    Registers,
    Fields,
    Top,
    Mark,
    /// The sweepers read their first nodes.
    Turn,
    Sweep,
}

/// A bank is allocated from if it had this many free nodes, as the last cycle may have taken one.
pub const STOCKED: u32 = 2;
/// While free nodes are scarce, the reducer has one cycle in this many. A power of two.
pub const PACE: u32 = 512;
/// The heap is exhausted once this many sweeps have ended with nodes scarce all the while.
pub const STARVED: u32 = 3;
/// Whatever feeds one of the marker's queues waits once it has this many entries: half of them.
pub const QUEUE_BUSY: u32 = 8;

/// A size of the heap, and what a bank's count of free nodes is compared with at that size.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Size {
    /// Nodes in each bank.
    pub rows: u32,
    /// A collection starts when a bank has fewer than this.
    pub trigger: u32,
    /// The heap grows when a sweep leaves a bank with fewer than this. Zero if it cannot.
    pub growth: u32,
    /// Nodes are scarce when two banks have fewer than this.
    pub reserve: u32,
}

impl Config {
    /// The sizes that the heap goes through. An external one starts as small as its cache, and
    /// grows fourfold.
    pub fn sizes(&self) -> Vec<Size> {
        let (first, last) = (self.first_rows(), self.rows());
        let size = |rows: u32| {
            // On the chip collecting is free and leaving is dear. Off it, each collection is dear.
            let (trigger, growth) = if rows == first { (4, 1) } else { (1, 7) };
            let reserve = STOCKED.max(rows / 32);
            let growth = if rows == last { 0 } else { rows * growth / 8 };
            Size { rows, trigger: rows * trigger / 8, growth, reserve }
        };
        let larger = |&rows: &u32| (rows < last).then(|| last.min(4 * rows));
        std::iter::successors(Some(first), larger).map(size).collect()
    }

    /// More reads than any chain of selectors takes, unless it is a cycle: a node can lie on the
    /// way to each of its fields.
    pub fn patience(&self) -> u32 {
        (4 << self.address_bits()) - 1
    }
}
