//! The devices that `ld32` and `st32` reach, as `redgen run` models them. Boards have the same.

use std::io::{self, BufRead, Write};

use strum::{FromRepr, IntoStaticStr, VariantArray};

use crate::machine::{CONSOLE_PORT, MESSAGE_PORT};
use crate::sim::Devices;

/// The most bytes of an `error` message that are kept.
pub const MAX_MESSAGE: usize = 1 << 16;

/// An address with a device at it. Any other reads 0, and ignores what is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr, VariantArray, IntoStaticStr)]
#[strum(serialize_all = "UPPERCASE")]
#[repr(i64)]
pub enum Port {
    /// Reads or writes a byte. Reads -1 at the end of input.
    Console = CONSOLE_PORT,
    /// Takes the message of `error`, a byte at a time.
    Message = MESSAGE_PORT,
    /// Takes a bit for each LED.
    Leds = 2,
    /// Gives a bit for each button that is pressed.
    Buttons = 3,
    /// Gives the cycles since the program started, without any spent waiting for a device.
    Cycles = 4,
    /// Gives the time since the program started.
    Milliseconds = 5,
}

/// Devices that are always ready, with a console made of any two streams.
///
/// ```
/// use redgen::devices::Bench;
/// use redgen::sim::Devices;
///
/// let mut bench = Bench::new(&b"a"[..], Vec::new());
/// let typed = bench.load(0, 0).unwrap();
/// bench.store(0, typed + 1, 0);
/// assert_eq!(bench.output, b"b");
/// ```
#[derive(Debug)]
pub struct Bench<R, W> {
    input: R,
    pub output: W,
    pub message: Vec<u8>,
    pub leds: u16,
    pub buttons: u16,
    /// Cycles in a millisecond.
    pub khz: u32,
    /// Whether the program has read or printed anything.
    pub used_console: bool,
    failure: Option<io::Error>,
}

impl<R: BufRead, W: Write> Bench<R, W> {
    pub fn new(input: R, output: W) -> Self {
        Bench {
            input,
            output,
            message: Vec::new(),
            leds: 0,
            buttons: 0,
            khz: 1000,
            used_console: false,
            failure: None,
        }
    }

    /// Writes out what the program has printed, or gives the console's first failure.
    pub fn flush(&mut self) -> io::Result<()> {
        self.failure.take().map_or_else(|| self.output.flush(), Err)
    }

    fn read(&mut self) -> io::Result<i64> {
        // A prompt must show before the wait for its answer.
        self.output.flush()?;
        let byte = io::Read::bytes(&mut self.input).next().transpose()?;
        Ok(byte.map_or(-1, i64::from))
    }

    /// A console that has failed is never ready, so the program gets no further.
    fn console<T>(&mut self, act: impl FnOnce(&mut Self) -> io::Result<T>) -> Option<T> {
        if self.failure.is_some() {
            return None;
        }
        self.used_console = true;
        act(self).map_err(|error| self.failure = Some(error)).ok()
    }
}

impl<R: BufRead, W: Write> Devices for Bench<R, W> {
    fn load(&mut self, address: i64, cycle: u64) -> Option<i64> {
        match Port::from_repr(address) {
            Some(Port::Console) => self.console(Self::read),
            Some(Port::Buttons) => Some(self.buttons.into()),
            Some(Port::Cycles) => Some(cycle as i64),
            Some(Port::Milliseconds) => Some((cycle / u64::from(self.khz)) as i64),
            _ => Some(0),
        }
    }

    fn store(&mut self, address: i64, value: i64, _: u64) -> bool {
        match Port::from_repr(address) {
            Some(Port::Console) => {
                return self.console(|bench| bench.output.write_all(&[value as u8])).is_some();
            }
            Some(Port::Message) if self.message.len() < MAX_MESSAGE => {
                self.message.push(value as u8)
            }
            Some(Port::Leds) => self.leds = value as u16 & 0x7fff,
            _ => {}
        }
        true
    }
}

/// A request that a device accepted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Access {
    pub write: bool,
    pub address: i64,
    /// What was written or read.
    pub value: i64,
}

/// Passes requests on while it is `ready`, and remembers the last that was accepted.
pub(crate) struct Watched<'a, D> {
    pub devices: &'a mut D,
    pub ready: bool,
    pub accepted: Option<Access>,
}

impl<D: Devices> Devices for Watched<'_, D> {
    fn load(&mut self, address: i64, cycle: u64) -> Option<i64> {
        let value = self.ready.then(|| self.devices.load(address, cycle))??;
        self.accepted = Some(Access { write: false, address, value });
        Some(value)
    }

    fn store(&mut self, address: i64, value: i64, cycle: u64) -> bool {
        let accepted = self.ready && self.devices.store(address, value, cycle);
        self.accepted = accepted.then_some(Access { write: true, address, value });
        accepted
    }
}
