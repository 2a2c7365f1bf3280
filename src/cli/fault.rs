//! The message for a run that did not end well.

use std::fmt;

use redgen::machine::{FaultKind, Image, Place};
use redgen::sim::Outcome;

#[derive(Debug, thiserror::Error)]
pub struct Faulted {
    pub name: String,
    pub place: Option<Place>,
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
        FaultKind::TypeError => {
            "types are not checked before a run; `do`, `return` and `>>=` work on IO and ST alone, \
             and `fmap`, `sum` and the like take no maps, sets or arrays"
                .into()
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
