//! What a design's testbench expects, taken from a run of the reference simulator.

use serde::Serialize;

use crate::devices::{Access, Watched};
use crate::machine::{Bits, Config, Image, Layout};
use crate::sim::{Devices, Outcome, Simulator};

/// Every access to a device with its cycle, and the core's state when the run ended or was cut.
#[derive(Clone, Debug, Serialize)]
pub struct Expected {
    pub cycles: u64,
    /// Whether the program had ended by then.
    pub done: bool,
    faulted: bool,
    trace: String,
    count: usize,
    #[serde(skip)]
    accesses: Vec<(u64, Access)>,
}

impl Expected {
    /// How far a testbench follows a program, unless it is told otherwise.
    pub const USUAL_CYCLES: u64 = 5_000_000;
    /// A run is also cut after this many accesses, to keep the design small.
    pub const MAX_ACCESSES: usize = 1 << 16;

    pub fn record(image: &Image, devices: &mut impl Devices, max_cycles: u64) -> Expected {
        let mut simulator = Simulator::new(image);
        let mut watched = Watched { devices, ready: true, accepted: None };
        let mut accesses = Vec::new();
        while simulator.outcome().is_none() && accesses.len() < Self::MAX_ACCESSES {
            let cycle = simulator.stats().cycles;
            if cycle >= max_cycles {
                break;
            }
            simulator.step(&mut watched);
            accesses.extend(watched.accepted.take().map(|access| (cycle, access)));
        }
        Expected {
            cycles: simulator.stats().cycles,
            done: simulator.outcome().is_some(),
            faulted: matches!(simulator.outcome(), Some(Outcome::Fault(_))),
            trace: simulator.trace().to_hex(simulator.trace_layout().width),
            count: accesses.len(),
            accesses,
        }
    }

    /// The accesses as `$readmemh` reads them, and then one at a cycle that never comes.
    pub(super) fn accesses(&self, config: &Config) -> String {
        let mut layout = Layout::default();
        let value = layout.field("value", config.int_width);
        let address = layout.field("address", config.int_width);
        let write = layout.field("write", 1);
        let when = layout.field("cycle", 64);
        let never = (u64::MAX, Access { write: false, address: 0, value: 0 });
        let line = |(cycle, access): &(u64, Access)| {
            let mut word = Bits::zero(layout.width);
            word.put(value, access.value as u64);
            word.put(address, access.address as u64);
            word.put(write, access.write);
            word.put(when, *cycle);
            word.to_hex(layout.width) + "\n"
        };
        self.accesses.iter().chain([&never]).map(line).collect()
    }
}
