//! What a command has to say afterwards: the JSON of `--report`, and the message for a fault.

use std::fmt;

use redgen::bitstream::Figures;
use redgen::machine::{FaultKind, Image, Place};
use redgen::sim::{Outcome, Stats};
use serde::Serialize;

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

/// A run that did not end well.
#[derive(Debug, thiserror::Error)]
pub struct Faulted {
    name: String,
    place: Option<Place>,
    message: String,
    help: Option<String>,
}

impl Faulted {
    /// `message` is what the program gave to `error`.
    pub fn new(image: &Image, outcome: Outcome, message: &[u8]) -> Option<Faulted> {
        let (name, place, help) = match outcome {
            Outcome::Done => return None,
            Outcome::Fault(fault) => {
                (fault.kind.to_string(), image.place_of(fault), help(image, fault.kind))
            }
            Outcome::CycleLimit(template) => {
                let place = image.notes().get(template as usize).map(|note| &note.place);
                ("cycle limit".into(), place, Some("a larger --max-cycles lets it run on".into()))
            }
        };
        let message = String::from_utf8_lossy(message).into_owned();
        Some(Faulted { name, place: place.cloned(), message, help })
    }
}

fn help(image: &Image, kind: FaultKind) -> Option<String> {
    let config = image.config();
    let more = match config.external {
        None => ", or --external-heap to keep heap and stack in the board's SDRAM",
        Some(_) => "; heap and stack share the SDRAM, so the other may have to shrink",
    };
    Some(match kind {
        FaultKind::Overflow if config.int_width == 64 => {
            "integers have 64 bits; --overflow wrap lets them wrap".into()
        }
        FaultKind::Overflow => format!(
            "integers have {} bits; try --int-width 64, or --overflow wrap",
            config.int_width
        ),
        FaultKind::StackOverflow => {
            format!("the stack has {} atoms; try a larger --stack{more}", config.stack)
        }
        FaultKind::HeapExhausted => {
            format!("the heap has {} nodes; try a larger --heap{more}", config.heap)
        }
        FaultKind::BlackHole => "a value depends on itself".into(),
        _ => return None,
    })
}

impl fmt::Display for Faulted {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.place {
            Some(Place { file, line, column, function, .. }) => {
                write!(f, "{file}:{line}:{column}: fault: {} in `{function}`", self.name)?;
            }
            None => write!(f, "fault: {}", self.name)?,
        }
        if !self.message.is_empty() {
            write!(f, ": {}", self.message)?;
        }
        self.help.iter().try_for_each(|help| write!(f, "\nhelp: {help}"))
    }
}
