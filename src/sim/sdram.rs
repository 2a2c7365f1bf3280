//! The timing of `redgen_sdram`, a burst at a time.

use crate::machine::{Sdram, SdramCycles};

/// Cycles from choosing a READ to its acknowledgement: one to the pins, and the CAS latency.
const READ_LATENCY: u64 = 3;

/// Cycle 0 is the first after a restart.
#[derive(Clone, Debug)]
pub struct Controller {
    cycles: SdramCycles,
    columns: u32,
    /// The first cycle in which it can choose to open a row or to refresh.
    free: u64,
    /// The cycle in which the next refresh falls due.
    due: u64,
}

impl Controller {
    pub fn new(sdram: &Sdram) -> Controller {
        let cycles = sdram.cycles();
        let columns = 1 << sdram.chip.column_bits;
        Controller { cycles, columns, free: cycles.settle, due: 1 + cycles.interval }
    }

    /// The cycle of the last acknowledgement of a burst that is first asked for in `start`.
    pub fn burst(&mut self, start: u64, write: bool, address: u32, length: u32) -> u64 {
        let SdramCycles { activate, precharge, refresh, interval, .. } = self.cycles;
        // Of the refreshes in a long pause, only the last can still be in the way.
        self.due += (start.saturating_sub(self.due) / interval).saturating_sub(1) * interval;
        while self.due <= start.max(self.free) {
            self.free = self.free.max(self.due) + refresh;
            self.due += interval;
        }
        let recovery = precharge + if write { self.cycles.write } else { self.cycles.read };
        let mut last = start.max(self.free) + activate + u64::from(length) - 1;
        if address % self.columns + length > self.columns {
            last += recovery + activate - 1;
        }
        self.free = last + recovery;
        if write { last } else { last + READ_LATENCY }
    }
}
