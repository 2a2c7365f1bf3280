//! Runs the simulator, and folds its cycles into steps.
//!
//! The core finishes a transfer in the next cycle, beside the next template. So a cycle may end one
//! step and begin another, and a step is told only once the cycle after it has run.

use std::mem::take;
use std::ops::Range;

use super::events::{Event, Seen, Step};
use super::machine::{Frame, Machine, Value};
use super::words::Words;
use crate::machine::{
    Address, Atom, CONSOLE_PORT, Code, Header, MESSAGE_PORT, Phase, Place, Template, Transfer,
    VALUE,
};
use crate::sim::{Activity, Cycle, Devices, Operation, Outcome, Simulator, Write};

/// The most templates in a row that may pass without a step, for having nothing to tell.
const MOST_SILENT: u32 = 8;
/// A wait like that for the collector's snapshot is not worth telling.
const BRIEF_WAIT: u64 = 8;
/// How much is kept of the message of `error`.
const MESSAGE_BYTES: usize = 200;

/// Takes as much memory as the core's heap and stack do, however long the run.
pub struct Recorder<'a> {
    words: &'a Words<'a>,
    window: Range<u64>,
    simulator: Simulator,
    machine: Machine,
    /// Of the step under way.
    events: Vec<Event>,
    /// The cycle and the template of that step, once it has taken effect.
    open: Option<(u64, Code)>,
    /// What the collector has done meanwhile.
    news: Vec<Event>,
    /// How many templates in a row have had nothing to tell.
    silent: u32,
    /// The count of the collector's cycles at the last template.
    waited: u64,
    message: Vec<u8>,
}

type Tell<'t> = dyn FnMut(&Step) + 't;

impl<'a> Recorder<'a> {
    /// Tells only the steps whose cycles are in `window`.
    pub fn new(words: &'a Words, window: Range<u64>) -> Recorder<'a> {
        Recorder {
            words,
            window,
            simulator: Simulator::new(words.image),
            machine: Machine::default(),
            events: Vec::new(),
            open: None,
            news: Vec::new(),
            silent: 0,
            waited: 0,
            message: Vec::new(),
        }
    }

    pub fn simulator(&self) -> &Simulator {
        &self.simulator
    }

    /// As [`Simulator::run`], and tells each step.
    pub fn run(&mut self, devices: &mut impl Devices, max_cycles: u64, tell: &mut Tell) -> Outcome {
        while self.simulator.outcome().is_none() && self.now() < max_cycles {
            if self.now() >= self.window.end && self.open.is_none_or(|it| it.0 >= self.window.end) {
                break;
            }
            self.cycle(devices, tell);
        }
        self.simulator.run(devices, max_cycles)
    }

    /// Tells that the run is given up here, at the limit of its cycles.
    pub fn give_up(&mut self, tell: &mut Tell) {
        self.stop(Outcome::CycleLimit(self.simulator.template()), tell);
    }

    fn now(&self) -> u64 {
        self.simulator.stats().cycles
    }

    fn cycle(&mut self, devices: &mut impl Devices, tell: &mut Tell) {
        let cycle = self.simulator.inspect_step(devices);
        if let Some(outcome) = self.simulator.outcome() {
            return self.stop(outcome, tell);
        }
        if let Some((address, write)) = cycle.write {
            self.write(address, write);
        }
        match cycle.activity {
            Activity::Ran => {
                self.close(tell);
                self.instantiate(&cycle);
            }
            Activity::Exited => {
                self.close(tell);
                self.operations(&cycle);
            }
            Activity::Detoured => self.detour(),
            Activity::Idle => {}
        }
        self.watch_collector();
        if self.simulator.is_settled() {
            self.close(tell);
        }
    }

    fn write(&mut self, address: Address, write: Write) -> Option<()> {
        let machine = &mut self.machine;
        let event = match write {
            Write::Freed => Event::Freed(machine.free(address)?),
            Write::Entered(node) => match machine.overwrite(address, node)? {
                [_, new] if new.header == Header::Value => Event::Joined(new),
                [_, new] => Event::Began(*machine.stack.last_mut()?.update.insert(new.id)),
            },
            Write::Result(node) => match machine.overwrite(address, node)? {
                [old, new] if matches!(old.header, Header::Hole(_)) => Event::Updated(new),
                [old, new] => Event::Filled { old, new },
            },
            Write::Mended(node) => {
                let [old, new] = machine.overwrite(address, node)?;
                (old != new).then_some(Event::Mended(new))?
            }
            Write::Shortcut(node) => {
                self.news.push(Event::Shortcut(machine.overwrite(address, node)?[1]));
                return None;
            }
        };
        self.events.push(event);
        Some(())
    }

    /// Begins the step for a template that took effect.
    fn instantiate(&mut self, cycle: &Cycle) {
        let code = cycle.template;
        self.open = Some((self.now() - 1, code));
        let waited = self.simulator.stats().gc_cycles - self.waited;
        self.waited += waited;
        if code == 0 {
            self.events.push(Event::Started);
        } else if waited > BRIEF_WAIT && self.machine.is_collecting {
            self.events.insert(0, Event::Waited(waited));
        }
        self.operations(cycle);
        let allocated = || (0..).zip(cycle.allocated).filter_map(|(slot, it)| Some((slot, it?)));
        allocated().for_each(|(_, (address, _))| self.machine.allocate(address));
        for (slot, (address, node)) in allocated() {
            let is_cyclic = self.words.names(code).cyclic[slot];
            let node = self.machine.initialise(address, node, (code, slot), is_cyclic);
            self.events.push(Event::Allocated(node));
        }
        let event = self.transfer(code, &self.words.templates[code as usize]);
        self.events.extend(event);
    }

    fn operations(&mut self, cycle: &Cycle) {
        let template = &self.words.templates[cycle.template as usize];
        let done = self.simulator.operations(template).into_iter().zip(template.alus).enumerate();
        for (unit, (operation, alu)) in done {
            let Some((operation, op)) = operation.zip(alu.map(|alu| alu.op)) else { continue };
            let values = |atoms: [Atom; 2]| atoms.map(|atom| self.machine.value(atom));
            let event = match (operation, cycle.activity) {
                // Beside a test that failed, one that held may have been off the path.
                (Operation::Test { operands, holds }, activity)
                    if holds == (activity == Activity::Ran) =>
                {
                    let by = (cycle.template, unit);
                    Event::Tested { by, op, operands: values(operands), holds }
                }
                (Operation::Result { operands, result }, Activity::Ran) => {
                    Event::Computed { op, operands: values(operands), result: Value::Atom(result) }
                }
                _ => continue,
            };
            if let Some(byte) = event.stored(CONSOLE_PORT) {
                self.machine.print(byte);
            }
            let room = MESSAGE_BYTES - self.message.len();
            self.message.extend(event.stored(MESSAGE_PORT).filter(|_| room > 0));
            self.events.push(event);
        }
    }

    fn transfer(&mut self, code: Code, template: &Template) -> Option<Event> {
        let value = |source| self.machine.value(self.simulator.source(source));
        let (registers, fields) = (template.registers.map(value), template.fields.map(value));
        let subject = Seen(registers[VALUE], self.machine.node(registers[VALUE]));
        let saved = std::array::from_fn(|n| registers[n]);
        let is_stopping = self.simulator.is_stopping();
        if !is_stopping {
            self.machine.follow(&self.simulator);
        }
        Some(match template.transfer {
            Transfer::Jump(_) => Event::Jumped,
            Transfer::Call { .. } if !is_stopping && code != 0 => {
                self.events.push(Event::Pushed(*self.machine.stack.last()?));
                Event::Jumped
            }
            Transfer::Eval(then) => match self.words.applied(then) {
                Some(count) => Event::Applied { function: subject, args: saved, count },
                None => {
                    let frame = Some(Frame { then, update: None, saved });
                    Event::Demanded { by: code, subject, frame }
                }
            },
            Transfer::Enter if self.simulator.source(template.registers[VALUE]).is_thunk() => {
                Event::Demanded { by: code, subject, frame: None }
            }
            Transfer::Enter => Event::Returned(subject),
            Transfer::Return(tag) => Event::ReturnedFields(tag, fields),
            _ => return None,
        })
    }

    /// Follows a cycle that found a thunk to be evaluated already.
    fn detour(&mut self) {
        if self.simulator.is_stopping() {
            return;
        }
        self.machine.follow(&self.simulator);
        let target = self.simulator.in_hand().0[VALUE];
        let next = self.machine.node(self.machine.value(target)).filter(|_| target.is_thunk());
        self.events.extend(next.map(Event::Forwarded));
    }

    fn watch_collector(&mut self) {
        match (self.simulator.collector_phase(), self.machine.is_collecting) {
            (Phase::Drain, false) => {
                self.machine.is_collecting = true;
                self.news.push(Event::CollectionBegan);
            }
            (Phase::Idle, true) => {
                self.machine.is_collecting = false;
                self.news.push(Event::CollectionEnded(0));
            }
            _ => {}
        }
    }

    /// Tells the step under way if it has taken effect, and then the collector's news.
    fn close(&mut self, tell: &mut Tell) {
        if let Some((cycle, code)) = self.open.take() {
            let is_silent = self.events.iter().all(|it| self.words.is_silent(it, &self.machine));
            self.silent = if is_silent { (self.silent + 1) % MOST_SILENT } else { 0 };
            if self.silent == 0 {
                let place = (code != 0).then(|| self.words.place_run(code));
                self.tell(cycle, place, &self.events, tell);
            }
            self.events.clear();
        }
        for mut event in take(&mut self.news) {
            if let Event::CollectionEnded(freed) = &mut event {
                self.machine.sweep(&self.simulator);
                *freed = take(&mut self.machine.swept);
            }
            self.tell(self.now() - 1, None, &[event], tell);
        }
    }

    fn stop(&mut self, outcome: Outcome, tell: &mut Tell) {
        self.close(tell);
        let place = match outcome {
            Outcome::Done => None,
            Outcome::Fault(fault) => self.words.image.place_of(fault),
            Outcome::CycleLimit(code) => Some(self.words.place_run(code)),
        };
        self.events.push(Event::Stopped(outcome, take(&mut self.message)));
        self.tell(self.now().saturating_sub(1), place, &self.events, tell);
    }

    fn tell(&self, cycle: u64, place: Option<&Place>, events: &[Event], tell: &mut Tell) {
        if self.window.contains(&cycle) {
            tell(&Step { cycle, place, events, machine: &self.machine, words: self.words });
        }
    }
}
