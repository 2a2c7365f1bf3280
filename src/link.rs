//! The host's end of a board's serial line: asks which core it has, loads it, and is its terminal.

use std::collections::VecDeque;
use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind, Read, Write};
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::thread;
use std::time::{Duration, Instant};

use rustix::fs::{Mode, OFlags};
use serialport::{ClearBuffer, SerialPort};

use crate::board::protocol::{self, Command, Decoder, Heard, Identity, Notice, Status};
use crate::devices::MAX_MESSAGE;
use crate::machine::Image;
use crate::rtl::{RenderError, fingerprint};

/// How often a question is asked, or a program sent, before giving up.
const ATTEMPTS: usize = 3;
/// How long a board may take to answer. It is generous, for the virtual board's sake.
const PATIENCE: Duration = Duration::from_secs(2);
/// How long one read of the line waits, and so the most that a key press is delayed.
const POLL: Duration = Duration::from_millis(5);

#[derive(Debug, thiserror::Error)]
pub enum LinkError {
    #[error("cannot open the serial port {port}")]
    Open { port: String, source: serialport::Error },
    #[error("another program is using {0}; end it first, as the two would each miss bytes")]
    Busy(String),
    #[error("the serial line failed")]
    Line(#[source] io::Error),
    #[error("no board answers at {0} baud; is a bitstream from `redgen build` running on it?")]
    Silent(u32),
    #[error("the board's core is from another version of redgen; build its bitstream again")]
    OtherVersion,
    #[error("the board refused the program {ATTEMPTS} times, as it did not arrive whole")]
    Refused,
    #[error("the board's report of the run did not arrive whole")]
    Garbled,
    #[error("cannot use the console")]
    Console(#[source] io::Error),
    #[error(transparent)]
    Render(#[from] RenderError),
}

/// The end of a run on a board.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ending {
    pub status: Status,
    /// What `error` was given.
    pub message: Vec<u8>,
    /// Whether the board lost any input.
    pub overrun: bool,
}

/// An open serial line to a board.
pub struct Link {
    port: Box<dyn SerialPort>,
    baud: u32,
    decoder: Decoder,
    heard: VecDeque<Heard>,
}

impl Link {
    pub fn open(port: &str, baud: u32) -> Result<Link, LinkError> {
        // serialport's exclusive mode would outlast a killed host on a pseudo-terminal, and lock
        // out the next. Its shared mode takes a shared lock, which the next host can see.
        let _probe = probe(port)?;
        let opened = serialport::new(port, baud).timeout(POLL).exclusive(false).open();
        let cleared = opened.and_then(|line| line.clear(ClearBuffer::Input).map(|()| line));
        let port = cleared.map_err(|source| LinkError::Open { port: port.into(), source })?;
        Ok(Link { port, baud, decoder: Decoder::default(), heard: VecDeque::new() })
    }

    /// Asks which core the board has. Its program runs on.
    pub fn identify(&mut self) -> Result<Identity, LinkError> {
        let mut problem = LinkError::Silent(self.baud);
        for _ in 0..ATTEMPTS {
            self.send(&Command::Identify.bytes())?;
            let Some((_, text)) = self.wait_for(&[Notice::Identity])? else { continue };
            match serde_json::from_slice::<Identity>(&text) {
                Ok(it)
                    if it.core.check().is_ok()
                        && it.core.check_sdram().is_ok()
                        && it.rtl == fingerprint(&it.core)? =>
                {
                    return Ok(it);
                }
                _ => problem = LinkError::OtherVersion,
            }
        }
        Err(problem)
    }

    /// Replaces the board's program and starts it. Gives the number of attempts that it took.
    pub fn load(&mut self, image: &Image) -> Result<usize, LinkError> {
        let transfer = protocol::transfer(image);
        let mut problem = LinkError::Silent(self.baud);
        for attempt in 1..=ATTEMPTS {
            self.heard.clear();
            self.send(&transfer)?;
            match self.wait_for(&[Notice::Accepted, Notice::Refused])? {
                Some((Notice::Accepted, _)) => return Ok(attempt),
                Some(_) => problem = LinkError::Refused,
                None => {}
            }
        }
        Err(problem)
    }

    /// Serves as the console of the program just loaded, until it ends. Input is sent no faster than the
    /// program reads it. `input` is read by a thread, which may outlive the call.
    pub fn attend(
        &mut self,
        input: impl Read + Send + 'static,
        output: &mut impl Write,
    ) -> Result<Ending, LinkError> {
        let mut typed = Some(read_in_background(input));
        let mut room = protocol::INPUT_BUFFER;
        let (mut message, mut in_message, mut overrun) = (Vec::new(), false, false);
        loop {
            while let Some(chunks) = typed.as_ref().filter(|_| room >= protocol::CREDIT) {
                match chunks.try_recv() {
                    Ok(chunk) => {
                        let chunk = chunk.map_err(LinkError::Console)?;
                        room -= chunk.len();
                        self.send(&protocol::escape(&chunk))?;
                    }
                    Err(TryRecvError::Disconnected) => {
                        typed = None;
                        self.send(&Command::End.bytes())?;
                    }
                    Err(TryRecvError::Empty) => break,
                }
            }
            self.listen()?;
            while let Some(heard) = self.heard.pop_front() {
                match heard {
                    Heard::Plain(byte) if in_message => {
                        message.extend((message.len() < MAX_MESSAGE).then_some(byte));
                    }
                    Heard::Plain(byte) => output.write_all(&[byte]).map_err(LinkError::Console)?,
                    Heard::Frame(Notice::Message, _) => in_message = true,
                    Heard::Frame(Notice::Console, _) => in_message = false,
                    Heard::Frame(Notice::Credit, _) => room += protocol::CREDIT,
                    Heard::Frame(Notice::Overrun, _) => overrun = true,
                    Heard::Frame(Notice::Halted, text) => {
                        output.flush().map_err(LinkError::Console)?;
                        let status = Status::parse(&text).ok_or(LinkError::Garbled)?;
                        return Ok(Ending { status, message, overrun });
                    }
                    Heard::Frame(..) => {}
                }
            }
            output.flush().map_err(LinkError::Console)?;
        }
    }

    /// Writes all of `bytes`, and listens whenever the line is busy so that nothing is missed.
    fn send(&mut self, mut bytes: &[u8]) -> Result<(), LinkError> {
        let mut deadline = Instant::now() + PATIENCE;
        while !bytes.is_empty() {
            match self.port.write(&bytes[..bytes.len().min(protocol::INPUT_BUFFER)]) {
                Ok(count) => (bytes, deadline) = (&bytes[count..], Instant::now() + PATIENCE),
                Err(error) if transient(&error) && Instant::now() < deadline => self.listen()?,
                Err(error) => return Err(LinkError::Line(error)),
            }
        }
        Ok(())
    }

    /// Decodes whatever arrives within [`POLL`].
    fn listen(&mut self) -> Result<(), LinkError> {
        let mut bytes = [0; 4096];
        let count = match self.port.read(&mut bytes) {
            Ok(0) => return Err(LinkError::Line(ErrorKind::UnexpectedEof.into())),
            Err(error) if transient(&error) => 0,
            count => count.map_err(LinkError::Line)?,
        };
        self.heard.extend(bytes[..count].iter().filter_map(|&byte| self.decoder.push(byte)));
        Ok(())
    }

    /// Skips to the first of the `wanted` notices. Credits show that the board is still working
    /// through what was sent.
    fn wait_for(&mut self, wanted: &[Notice]) -> Result<Option<(Notice, Vec<u8>)>, LinkError> {
        let mut deadline = Instant::now() + PATIENCE;
        loop {
            match self.heard.pop_front() {
                Some(Heard::Frame(notice, text)) if wanted.contains(&notice) => {
                    return Ok(Some((notice, text)));
                }
                Some(Heard::Frame(Notice::Credit, _)) => deadline = Instant::now() + PATIENCE,
                Some(_) => {}
                None if Instant::now() < deadline => self.listen()?,
                None => return Ok(None),
            }
        }
    }
}

/// Refuses a port that another program has locked. Keep the file until the port is open, or the
/// line hangs up in between. A port that cannot be opened is left for serialport to explain.
fn probe(port: &str) -> Result<Option<File>, LinkError> {
    let flags = OFlags::RDONLY | OFlags::NOCTTY | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let Ok(file) = rustix::fs::open(port, flags, Mode::empty()).map(File::from) else {
        return Ok(None);
    };
    if let Err(TryLockError::WouldBlock) = file.try_lock() {
        return Err(LinkError::Busy(port.into()));
    }
    file.unlock().map_err(LinkError::Line)?;
    Ok(Some(file))
}

/// Whether trying again may succeed.
fn transient(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::TimedOut | ErrorKind::Interrupted | ErrorKind::WouldBlock)
}

/// The input in chunks that each fit one credit. The channel closes at its end.
fn read_in_background(mut input: impl Read + Send + 'static) -> Receiver<io::Result<Vec<u8>>> {
    let (sender, receiver) = mpsc::sync_channel(4);
    thread::spawn(move || {
        let mut chunk = [0; protocol::CREDIT];
        loop {
            let read = match input.read(&mut chunk) {
                Ok(0) => return,
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                read => read.map(|count| chunk[..count].to_vec()),
            };
            if sender.send(read).is_err() {
                return;
            }
        }
    });
    receiver
}
