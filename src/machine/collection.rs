//! The collector's phases and thresholds.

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

/// While free nodes are scarce, the reducer has one cycle in this many. A power of two.
pub const PACE: u32 = 512;
/// The heap is exhausted once this many sweeps have ended with nodes scarce all the while.
pub const STARVED: u32 = 3;
/// Whatever feeds one of the marker's queues waits once it has this many entries: half of them.
pub const QUEUE_BUSY: u32 = 8;

impl Config {
    /// A collection starts when a bank has fewer free nodes than this.
    pub fn trigger(&self) -> u32 {
        self.rows() / 2
    }

    /// Free nodes are scarce when two banks have fewer than this.
    pub fn reserve(&self) -> u32 {
        (self.rows() / 32).clamp(2, 128)
    }

    /// More reads than any chain of selectors takes, unless it is a cycle: a node can lie on the
    /// way to each of its fields.
    pub fn patience(&self) -> u32 {
        (4 << self.address_bits()) - 1
    }
}
