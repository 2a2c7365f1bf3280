//! What host and board say to each other over the UART. The Verilog's constants come from here.
//!
//! Plain bytes are the console, so any terminal will do. [`ESCAPE`] is in no UTF-8 text, and
//! wherever it comes it starts a command or a frame, so both ends recover from any lost byte.

use serde::{Deserialize, Serialize};
use strum::{FromRepr, IntoStaticStr, VariantArray};

use crate::machine::{Config, Fault, FaultKind, Image};

pub const ESCAPE: u8 = 0xff;
/// Bytes of input that the board can hold.
pub const INPUT_BUFFER: usize = 256;
/// Bytes that one [`Notice::Credit`] stands for.
pub const CREDIT: usize = 64;
pub const CRC: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);

/// From the host: [`ESCAPE`], then this byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray, IntoStaticStr)]
#[strum(serialize_all = "UPPERCASE")]
#[repr(u8)]
pub enum Command {
    /// Stands for a plain byte with the value of [`ESCAPE`].
    Literal = b'B',
    Identify = b'I',
    /// Stops the program. Plain bytes are now templates, high byte first, and then their CRC.
    Load = b'L',
    /// Starts what was loaded, if it is whole.
    Go = b'G',
    /// There is no more input.
    End = b'E',
}

/// From the board: [`ESCAPE`], this byte, any text, and a newline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr, VariantArray, IntoStaticStr)]
#[strum(serialize_all = "UPPERCASE")]
#[repr(u8)]
pub enum Notice {
    /// Stands for a plain byte with the value of [`ESCAPE`].
    Literal = b'B',
    /// The text is an [`Identity`] in JSON.
    Identity = b'I',
    Accepted = b'A',
    Refused = b'R',
    /// The board has used [`CREDIT`] more bytes of input or of a load.
    Credit = b'.',
    /// Input was lost because the buffer was full.
    Overrun = b'O',
    /// Plain bytes are now the message of `error`.
    Message = b'M',
    /// Plain bytes are the console again.
    Console = b'C',
    /// The text is a [`Status`].
    Halted = b'H',
}

/// Which core a board has.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Identity {
    pub core: Config,
    /// The CRC of the core's Verilog, since another version may encode templates differently.
    pub rtl: u32,
    pub khz: u32,
}

/// How a run on a board ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Status {
    /// Without those spent waiting for a device.
    pub cycles: u64,
    pub fault: Option<Fault>,
}

impl Status {
    /// Reads 18 hexadecimal digits: 12 of cycles, 4 of the fault's template, 1 of its kind with
    /// bit 3 set if there is a fault at all, and 1 of its unit.
    pub fn parse(text: &[u8]) -> Option<Status> {
        let digits = str::from_utf8(text).ok().filter(|digits| digits.len() == 18)?;
        let bits = u128::from_str_radix(digits, 16).ok()?;
        let kind = FaultKind::from_repr(bits as u8 >> 4 & 7)?;
        let fault = Fault { kind, template: (bits >> 8) as u16 as u32, unit: bits as u8 & 7 };
        Some(Status { cycles: (bits >> 24) as u64, fault: (bits & 0x80 != 0).then_some(fault) })
    }
}

impl Command {
    pub fn bytes(self) -> [u8; 2] {
        [ESCAPE, self as u8]
    }
}

/// Plain bytes as the host sends them.
pub fn escape(plain: &[u8]) -> Vec<u8> {
    plain.split(|&byte| byte == ESCAPE).collect::<Vec<_>>().join(&Command::Literal.bytes()[..])
}

/// All that the host sends to load and start a program.
pub fn transfer(image: &Image) -> Vec<u8> {
    let width = crate::machine::Encoding::new(*image.config()).template.width.div_ceil(8) as usize;
    let mut plain = Vec::new();
    for word in image.words() {
        let bytes: Vec<u8> = word.0.iter().flat_map(|limb| limb.to_le_bytes()).collect();
        plain.extend(bytes[..width].iter().rev());
    }
    plain.extend(CRC.checksum(&plain).to_le_bytes());
    [&Command::Load.bytes()[..], &escape(&plain), &Command::Go.bytes()].concat()
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Heard {
    Plain(u8),
    Frame(Notice, Vec<u8>),
}

/// Splits what a board sends into plain bytes and frames.
#[derive(Debug, Default)]
pub struct Decoder {
    frame: Option<Vec<u8>>,
}

impl Decoder {
    /// Anything longer is noise.
    const MAX_FRAME: usize = 1024;

    pub fn push(&mut self, byte: u8) -> Option<Heard> {
        match (byte, self.frame.take()) {
            (ESCAPE, _) => self.frame = Some(Vec::new()),
            (_, None) => return Some(Heard::Plain(byte)),
            (b'\n', Some(frame)) => {
                let (&kind, text) = frame.split_first()?;
                return Some(match Notice::from_repr(kind)? {
                    Notice::Literal => Heard::Plain(ESCAPE),
                    notice => Heard::Frame(notice, text.to_vec()),
                });
            }
            (_, Some(mut frame)) => {
                frame.push(byte);
                self.frame = Some(frame).filter(|frame| frame.len() < Self::MAX_FRAME);
            }
        }
        None
    }
}
