//! Lock-step co-simulation: the RTL is held to the reference simulator in every cycle.
//!
//! The reference runs here and streams one record a cycle to a harness in another process, which
//! drives the core and stops at the first difference. Nothing comes back until then, so the two
//! run side by side in constant memory.

mod harness;
mod mismatch;
mod record;

use std::io;
use std::path::PathBuf;

pub use mismatch::Mismatch;

use crate::devices::{Bench, Watched};
use crate::machine::{Bits, Image};
use crate::rtl::{Files, RenderError};
use crate::sim::{Devices, Outcome, Simulator};
use crate::tools::ToolError;
use harness::{Harness, Verdict};
use record::Format;

/// Cycles for which reset is held once the code has been written.
const RESET_CYCLES: usize = 2;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Engine {
    /// Fast. The core starts in a random state.
    #[default]
    Verilator,
    /// Slow. The core starts in an unknown state, and an unknown bit is a difference.
    Icarus,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub engine: Engine,
    /// Where to write the waves.
    pub vcd: Option<PathBuf>,
    /// Chooses the core's first state, and the stalls.
    pub seed: u32,
    /// Devices are ready in about one cycle in three, and an external heap has any latency.
    pub stalls: bool,
    /// First runs the program for this many cycles, with no input, and then resets the core.
    pub reset_after: Option<u64>,
    /// The core's Verilog, in place of what [`crate::rtl::core::files`] gives.
    pub rtl: Option<Files>,
}

#[derive(Debug, thiserror::Error)]
pub enum CosimError {
    #[error(transparent)]
    Mismatch(Box<Mismatch>),
    #[error(transparent)]
    Tool(#[from] ToolError),
    #[error(transparent)]
    Render(#[from] RenderError),
}

/// A program running on both the RTL and the reference.
///
/// The RTL lags behind, so they are known to agree only once [`Cosim::finish`] says so.
pub struct Cosim<'a> {
    image: &'a Image,
    reference: Simulator,
    format: Format,
    harness: Harness,
    random: fastrand::Rng,
    stalls: bool,
    /// Records sent so far.
    records: u64,
    /// How many had been sent at the end of each reset.
    starts: Vec<u64>,
}

impl<'a> Cosim<'a> {
    /// Loads the image through the core's write port. `on_build` is called before a slow build.
    pub fn start(
        image: &'a Image,
        options: &Options,
        on_build: impl FnOnce(),
    ) -> Result<Cosim<'a>, CosimError> {
        let format = Format::new(image.config());
        let mut cosim = Cosim {
            image,
            reference: Simulator::new(image),
            harness: Harness::start(image.config(), &format, options, on_build)?,
            format,
            random: fastrand::Rng::with_seed(options.seed.into()),
            stalls: options.stalls,
            records: 0,
            starts: Vec::new(),
        };
        for (address, word) in image.words().iter().enumerate() {
            cosim.send(cosim.format.reset(Some((address, word))))?;
        }
        cosim.reset()?;
        if let Some(cycles) = options.reset_after {
            cosim.run(&mut Bench::new(io::empty(), io::sink()), cycles)?;
            cosim.reset()?;
        }
        Ok(cosim)
    }

    /// Starts the program again on both sides.
    pub fn reset(&mut self) -> Result<(), CosimError> {
        (0..RESET_CYCLES).try_for_each(|_| self.send(self.format.reset(None)))?;
        self.reference = Simulator::new(self.image);
        self.starts.push(self.records);
        Ok(())
    }

    /// As [`Simulator::run`].
    pub fn run(
        &mut self,
        devices: &mut impl Devices,
        max_cycles: u64,
    ) -> Result<Outcome, CosimError> {
        while self.reference.outcome().is_none() && self.reference.stats().cycles < max_cycles {
            let mut record = self.format.expect(&self.reference);
            let ready = !self.stalls || self.random.u8(..3) == 0;
            let mut watched = Watched { devices, ready, accepted: None };
            let frozen = self.reference.stats().memory_cycles;
            self.reference.step(&mut watched);
            if !self.stalls {
                self.format.time(&mut record, self.reference.stats().memory_cycles - frozen);
            }
            self.format.answer(&mut record, watched.accepted, self.random.u64(..));
            self.send(record)?;
        }
        Ok(self.reference.run(devices, 0))
    }

    pub fn reference(&self) -> &Simulator {
        &self.reference
    }

    /// Compares the last state, and waits for the RTL to catch up.
    pub fn finish(&mut self) -> Result<(), CosimError> {
        self.send(self.format.expect(&self.reference))?;
        self.verdict()
    }

    fn send(&mut self, record: Bits) -> Result<(), CosimError> {
        self.records += 1;
        // The harness stops reading only when it has something to say.
        self.harness.send(&record).or_else(|_| self.verdict())
    }

    fn verdict(&mut self) -> Result<(), CosimError> {
        match self.harness.verdict(self.records)? {
            Verdict::Agreed => Ok(()),
            Verdict::Differ { record, expected, observed } => {
                let start = self.starts.iter().rfind(|&&start| start <= record).unwrap_or(&0);
                let fields = &self.format.observed;
                let mismatch =
                    Mismatch::new(self.image, fields, record - start, &expected, &observed);
                Err(CosimError::Mismatch(Box::new(mismatch)))
            }
        }
    }
}
