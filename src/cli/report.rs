//! The JSON of `--report`.

use redgen::bitstream::Figures;
use redgen::machine::{Image, Place};
use redgen::sim::Stats;
use serde::Serialize;

use super::fault::Faulted;

#[derive(Serialize)]
pub struct Report {
    templates: usize,
    #[serde(flatten)]
    pub run: Option<Run>,
    #[serde(flatten)]
    pub build: Option<Figures>,
}

impl Report {
    pub fn new(image: &Image) -> Report {
        Report { templates: image.words().len(), run: None, build: None }
    }
}

#[derive(Serialize)]
pub struct Run {
    cycles: u64,
    /// A board does not count these.
    #[serde(flatten)]
    memory: Option<Memory>,
    /// The fault's name.
    fault: Option<String>,
    fault_place: Option<Place>,
}

#[derive(Serialize)]
struct Memory {
    gc_cycles: u64,
    longest_pause: u64,
    memory_cycles: u64,
    collections: u64,
    peak_live: u64,
    peak_stack: u64,
}

impl Run {
    pub fn new(cycles: u64, stats: Option<&Stats>, fault: Option<&Faulted>) -> Run {
        let memory = stats.map(|stats| Memory {
            gc_cycles: stats.gc_cycles,
            longest_pause: stats.longest_pause,
            memory_cycles: stats.memory_cycles,
            collections: stats.collections,
            peak_live: stats.peak_live,
            peak_stack: stats.peak_stack,
        });
        let fault_place = fault.and_then(|fault| fault.place.clone());
        Run { cycles, memory, fault: fault.map(|fault| fault.name.clone()), fault_place }
    }
}
