//! The operations that take several cycles, so that they need not slow the clock.

use super::Devices;
use super::alu::fit;
use crate::machine::{Atom, Config, FaultKind, Kind, Op};

type Answer = Result<Atom, FaultKind>;

#[derive(Clone, Copy, Debug)]
pub(super) enum SlowUnit {
    Idle,
    /// The answer is there after this many more cycles.
    Working(u32, Answer),
    /// The request reaches the port in the next cycle.
    Preparing(Request),
    /// The request is on the port.
    Asking(Request),
    Done(Answer),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Request {
    pub write: bool,
    pub address: i64,
    pub data: i64,
}

impl SlowUnit {
    /// The answer if it is there. If not, the operation is under way from now on.
    pub fn ask(&mut self, op: Op, left: Atom, right: Atom, config: &Config) -> Option<Answer> {
        match *self {
            SlowUnit::Done(answer) => {
                *self = SlowUnit::Idle;
                return Some(answer);
            }
            SlowUnit::Idle if matches!(op, Op::Load | Op::Store) => {
                let request =
                    Request { write: op == Op::Store, address: left.value, data: right.value };
                *self = SlowUnit::Preparing(request);
            }
            SlowUnit::Idle => {
                *self =
                    SlowUnit::Working(latency(op, left, config), compute(op, left, right, config));
            }
            _ => {}
        }
        None
    }

    #[inline]
    pub fn step(&mut self, devices: &mut impl Devices, cycle: u64, config: &Config) {
        match *self {
            SlowUnit::Idle | SlowUnit::Done(_) => {}
            SlowUnit::Working(1, answer) => *self = SlowUnit::Done(answer),
            SlowUnit::Working(cycles, answer) => *self = SlowUnit::Working(cycles - 1, answer),
            SlowUnit::Preparing(request) => *self = SlowUnit::Asking(request),
            SlowUnit::Asking(Request { write, address, data }) => {
                let reply = match write {
                    true => devices.store(address, data, cycle).then_some(0),
                    false => devices.load(address, cycle),
                };
                if let Some(value) = reply {
                    *self = SlowUnit::Done(Ok(Atom::int(config.wrap(value))));
                }
            }
        }
    }
}

/// How often the template is repeated.
fn latency(op: Op, left: Atom, config: &Config) -> u32 {
    match op {
        Op::Mul => 2,
        Op::Quot | Op::Rem | Op::Div | Op::Mod => {
            // A cycle takes the signs off, and one puts them back. Between them the divider
            // skips leading zeros a byte at a time, and then finds one bit a cycle.
            let width = config.int_width;
            let zeros = left.value.unsigned_abs().leading_zeros() - (64 - width);
            let skipped = zeros.min(width - 1) / 8;
            2 + skipped + (width - 8 * skipped)
        }
        _ => 1,
    }
}

fn compute(op: Op, left: Atom, right: Atom, config: &Config) -> Answer {
    let (a, b) = (left.value as i128, right.value as i128);
    let rounds_down = || a % b != 0 && (a < 0) != (b < 0);
    let count =
        if (0..config.int_width as i128).contains(&b) { b as u32 } else { config.int_width };
    let exact = match op {
        Op::Quot | Op::Rem | Op::Div | Op::Mod if b == 0 => return Err(FaultKind::DivisionByZero),
        Op::Mul => a * b,
        Op::Quot => a / b,
        Op::Rem => a % b,
        Op::Div => a / b - rounds_down() as i128,
        Op::Mod => a % b + if rounds_down() { b } else { 0 },
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::ShiftLeft => config.wrap((a << count) as i64) as i128,
        Op::ShiftRight => a >> count,
        Op::Chr => return Ok(Atom::char(left.value)),
        _ => match left.kind {
            Kind::Int => -1,
            Kind::Char => -2,
            _ if left.hint() >= config.function_tag() => -3,
            _ => config.wrap(left.hint() as i64) as i128,
        },
    };
    fit(exact, config)
}
