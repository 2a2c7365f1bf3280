//! The reference simulator: the executable specification of the core, exact to the cycle.
//!
//! In each cycle the collector takes a step, and then the reducer does.
//! Both work on the heap, whose ports they share.

mod alu;
mod collector;
mod counts;
mod heap;
mod inspect;
mod invariants;
mod pager;
mod reduce;
pub mod sdram;
mod slow;
mod state;
mod trace;

pub use counts::{Counts, Stats};
pub use inspect::{Activity, Cycle, Operation, Write};
pub use state::Frame;

use crate::machine::{Code, Config, Fault, Image, Trace};
use collector::Collector;
use heap::Heap;
use pager::{Pager, Stall};
use reduce::{Decoded, Sources};
use slow::SlowUnit;
use state::State;

/// What lies behind the I/O port. The request is repeated each cycle until it is accepted.
pub trait Devices {
    /// The value at `address`, or `None` if it is not ready.
    fn load(&mut self, address: i64, cycle: u64) -> Option<i64>;
    /// Whether the value was accepted.
    fn store(&mut self, address: i64, value: i64, cycle: u64) -> bool;
}

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Done,
    Fault(Fault),
    /// The cycles allowed ran out at this template. The run can go on.
    CycleLimit(Code),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    Running,
    /// The core takes one cycle to report that it has stopped.
    Halting(Option<Fault>),
    Halted(Option<Fault>),
}

pub struct Simulator {
    config: Config,
    code: Vec<Decoded>,
    state: State,
    /// Scratch space for one cycle.
    sources: Sources,
    heap: Heap,
    collector: Collector,
    pager: Option<Box<Pager>>,
    slow: SlowUnit,
    status: Status,
    stats: Stats,
    counts: Vec<Counts>,
    trace: Trace,
    checked: bool,
}

impl Simulator {
    /// A core that has just left reset.
    pub fn new(image: &Image) -> Simulator {
        let config = *image.config();
        let code: Vec<_> = image.templates().into_iter().map(Decoded::new).collect();
        Simulator {
            config,
            counts: vec![Counts::default(); code.len()],
            code,
            state: State::default(),
            sources: Sources::default(),
            heap: Heap::new(&config),
            collector: Collector::new(&config),
            pager: config.external.map(|external| Pager::new(&config, &external.sdram).into()),
            slow: SlowUnit::Idle,
            status: Status::Running,
            stats: Stats::default(),
            trace: Trace::new(&config),
            checked: false,
        }
    }

    /// Runs one step, unless the core has halted: a clock cycle, after any for which an external
    /// heap freezes the core.
    #[inline]
    pub fn step(&mut self, devices: &mut impl Devices) {
        match self.status {
            Status::Running => {
                self.slow.step(devices, self.stats.cycles, &self.config);
                let writes = self.heap.writes;
                let orders = self.collector.step(&mut self.heap, &self.state, &mut self.stats);
                let stall = self.pager.as_mut().map_or_else(Stall::default, |pager| {
                    let uses = std::mem::take(&mut self.heap.uses);
                    pager.step(self.stats.cycles, writes, uses, self.collector.heights(&self.state))
                });
                self.stats.note_step(orders.wait, stall);
                if let Err(stop) = self.reduce(orders) {
                    self.status = Status::Halting(stop);
                }
            }
            Status::Halting(stop) => {
                self.slow.step(devices, self.stats.cycles, &self.config);
                self.status = Status::Halted(stop);
                self.stats.cycles += 1;
            }
            Status::Halted(_) => {}
        }
    }

    /// Runs until the core halts, or has run `max_cycles` since reset.
    pub fn run(&mut self, devices: &mut impl Devices, max_cycles: u64) -> Outcome {
        while self.outcome().is_none() && self.stats.cycles < max_cycles {
            self.step(devices);
        }
        self.outcome().unwrap_or(Outcome::CycleLimit(self.state.template))
    }

    /// How the run ended, once the core's `halted_o` is high.
    #[inline]
    pub fn outcome(&self) -> Option<Outcome> {
        match self.status {
            Status::Halted(stop) => Some(stop.map_or(Outcome::Done, Outcome::Fault)),
            _ => None,
        }
    }

    /// The template that the next step starts from.
    pub fn template(&self) -> Code {
        self.state.template
    }

    pub fn stats(&self) -> &Stats {
        &self.stats
    }

    /// What has happened at each template of the image.
    pub fn counts(&self) -> &[Counts] {
        &self.counts
    }
}
