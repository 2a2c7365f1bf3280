//! The fixed-width parts of a board, written in rust-hdl: UART, byte FIFO and power-on reset.
//!
//! rust-hdl copies expressions into Verilog as text and makes literals 32 bits wide, so here
//! everything is in parentheses and every number is a [`Constant`]. Its flip-flops start at zero.

use rust_hdl::prelude::*;

use crate::board::protocol::INPUT_BUFFER;

/// The Verilog of the four modules, for a UART whose bits last `bit_cycles`.
pub(super) fn modules(bit_cycles: u16) -> [(&'static str, String); 4] {
    [
        module("redgen_uart_rx", Receiver::new(bit_cycles)),
        module("redgen_uart_tx", Transmitter::new(bit_cycles)),
        module("redgen_fifo", Fifo::new()),
        module("redgen_power_on", PowerOn::new()),
    ]
}

fn module(name: &'static str, mut block: impl Block) -> (&'static str, String) {
    let mut defines = ModuleDefines::default();
    block.connect_all();
    block.accept(name, &mut defines);
    let text = defines.defines();
    (name, text.trim().lines().map(|line| format!("{}\n", line.trim_end())).collect())
}

fn constant<const N: usize>(value: impl Into<u64>) -> Constant<Bits<N>> {
    Constant::new(bits(value.into()))
}

/// Counts out the bits of a byte on the line: a start bit, eight of data and a stop bit.
#[derive(LogicBlock)]
struct BitTimer {
    pub clock: Signal<In, Clock>,
    /// Begins a byte, if none is under way.
    pub start: Signal<In, Bit>,
    pub cancel: Signal<In, Bit>,
    pub idle: Signal<Out, Bit>,
    /// High for a cycle, ten times a byte.
    pub tick: Signal<Out, Bit>,
    pub first: Signal<Out, Bit>,
    pub last: Signal<Out, Bit>,
    cycles: DFF<Bits<16>>,
    ticks: DFF<Bits<4>>,
    first_wait: Constant<Bits<16>>,
    later_wait: Constant<Bits<16>>,
    one_cycle: Constant<Bits<16>>,
    all_ticks: Constant<Bits<4>>,
    one_tick: Constant<Bits<4>>,
    no_ticks: Constant<Bits<4>>,
}

impl BitTimer {
    fn new(first_cycles: u16, bit_cycles: u16) -> BitTimer {
        BitTimer {
            clock: Signal::default(),
            start: Signal::default(),
            cancel: Signal::default(),
            idle: Signal::default(),
            tick: Signal::default(),
            first: Signal::default(),
            last: Signal::default(),
            cycles: DFF::default(),
            ticks: DFF::default(),
            first_wait: constant(first_cycles),
            later_wait: constant(bit_cycles),
            one_cycle: constant(1u8),
            all_ticks: constant(10u8),
            one_tick: constant(1u8),
            no_ticks: constant(0u8),
        }
    }
}

impl Logic for BitTimer {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, cycles, ticks);
        self.idle.next = self.ticks.q.val() == self.no_ticks.val();
        self.first.next = self.ticks.q.val() == self.all_ticks.val();
        self.last.next = self.ticks.q.val() == self.one_tick.val();
        self.tick.next = false;
        if self.ticks.q.val() == self.no_ticks.val() {
            self.cycles.d.next = self.first_wait.val();
            if self.start.val() {
                self.ticks.d.next = self.all_ticks.val();
            }
        } else if self.cycles.q.val() == self.one_cycle.val() {
            self.tick.next = true;
            self.cycles.d.next = self.later_wait.val();
            self.ticks.d.next = self.ticks.q.val() - self.one_tick.val();
        } else {
            self.cycles.d.next = self.cycles.q.val() - self.one_cycle.val();
        }
        if self.cancel.val() {
            self.ticks.d.next = self.no_ticks.val();
        }
    }
}

/// Samples each bit in its middle. A byte without its stop bit is dropped.
#[derive(LogicBlock)]
struct Receiver {
    pub clock: Signal<In, Clock>,
    pub line: Signal<In, Bit>,
    /// High for one cycle with each byte.
    pub valid: Signal<Out, Bit>,
    pub data: Signal<Out, Bits<8>>,
    timer: BitTimer,
    // The line is kept inverted, so that it starts idle.
    unsettled: DFF<Bit>,
    low: DFF<Bit>,
    glitch: DFF<Bit>,
    whole: DFF<Bit>,
    shifter: DFF<Bits<8>>,
    one: Constant<Bits<8>>,
    top_bit: Constant<Bits<8>>,
}

impl Receiver {
    fn new(bit_cycles: u16) -> Receiver {
        Receiver {
            clock: Signal::default(),
            line: Signal::default(),
            valid: Signal::default(),
            data: Signal::default(),
            timer: BitTimer::new(bit_cycles / 2, bit_cycles),
            unsettled: DFF::default(),
            low: DFF::default(),
            glitch: DFF::default(),
            whole: DFF::default(),
            shifter: DFF::default(),
            one: constant(1u8),
            top_bit: constant(0x80u8),
        }
    }
}

impl Logic for Receiver {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, unsettled, low, glitch, whole, shifter);
        clock!(self, clock, timer);
        self.unsettled.d.next = !self.line.val();
        self.low.d.next = self.unsettled.q.val();
        self.timer.start.next = self.low.q.val();
        self.timer.cancel.next = self.glitch.q.val();
        self.valid.next = self.whole.q.val();
        self.data.next = self.shifter.q.val();
        self.glitch.d.next = false;
        self.whole.d.next = false;
        if self.timer.tick.val() {
            if self.timer.first.val() {
                self.glitch.d.next = !self.low.q.val();
            } else if self.timer.last.val() {
                self.whole.d.next = !self.low.q.val();
            } else if self.low.q.val() {
                self.shifter.d.next = self.shifter.q.val() >> self.one.val();
            } else {
                self.shifter.d.next = (self.shifter.q.val() >> self.one.val()) | self.top_bit.val();
            }
        }
    }
}

#[derive(LogicBlock)]
struct Transmitter {
    pub clock: Signal<In, Clock>,
    /// `data` is taken in a cycle with both `valid` and `ready`.
    pub valid: Signal<In, Bit>,
    pub ready: Signal<Out, Bit>,
    pub data: Signal<In, Bits<8>>,
    pub line: Signal<Out, Bit>,
    timer: BitTimer,
    // Both are kept inverted, so that zeros are the stop bit and the idle line.
    low: DFF<Bit>,
    shifter: DFF<Bits<8>>,
    one: Constant<Bits<8>>,
    ones: Constant<Bits<8>>,
}

impl Transmitter {
    fn new(bit_cycles: u16) -> Transmitter {
        Transmitter {
            clock: Signal::default(),
            valid: Signal::default(),
            ready: Signal::default(),
            data: Signal::default(),
            line: Signal::default(),
            timer: BitTimer::new(bit_cycles, bit_cycles),
            low: DFF::default(),
            shifter: DFF::default(),
            one: constant(1u8),
            ones: constant(0xffu8),
        }
    }
}

impl Logic for Transmitter {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, low, shifter);
        clock!(self, clock, timer);
        self.timer.start.next = self.valid.val();
        self.timer.cancel.next = false;
        self.ready.next = self.timer.idle.val();
        self.line.next = !self.low.q.val();
        if self.timer.idle.val() & self.valid.val() {
            self.low.d.next = true;
            self.shifter.d.next = self.data.val() ^ self.ones.val();
        }
        if self.timer.tick.val() {
            self.low.d.next = (self.shifter.q.val() & self.one.val()) == self.one.val();
            self.shifter.d.next = self.shifter.q.val() >> self.one.val();
        }
    }
}

const SLOT_BITS: usize = INPUT_BUFFER.ilog2() as usize;

/// The oldest byte waits on `data_out`. `valid` is low for a cycle after each `read`.
#[derive(LogicBlock)]
struct Fifo {
    pub clock: Signal<In, Clock>,
    pub clear: Signal<In, Bit>,
    pub write: Signal<In, Bit>,
    pub data_in: Signal<In, Bits<8>>,
    /// The byte being written does not fit.
    pub lost: Signal<Out, Bit>,
    pub valid: Signal<Out, Bit>,
    pub data_out: Signal<Out, Bits<8>>,
    pub read: Signal<In, Bit>,
    slots: RAM<Bits<8>, SLOT_BITS>,
    head: DFF<Bits<SLOT_BITS>>,
    tail: DFF<Bits<SLOT_BITS>>,
    // Tells a full ring from an empty one.
    filling: DFF<Bit>,
    fetched: DFF<Bit>,
    meet: Signal<Local, Bit>,
    full: Signal<Local, Bit>,
    one: Constant<Bits<SLOT_BITS>>,
}

impl Fifo {
    fn new() -> Fifo {
        Fifo {
            clock: Signal::default(),
            clear: Signal::default(),
            write: Signal::default(),
            data_in: Signal::default(),
            lost: Signal::default(),
            valid: Signal::default(),
            data_out: Signal::default(),
            read: Signal::default(),
            slots: RAM::default(),
            head: DFF::default(),
            tail: DFF::default(),
            filling: DFF::default(),
            fetched: DFF::default(),
            meet: Signal::default(),
            full: Signal::default(),
            one: constant(1u8),
        }
    }
}

impl Logic for Fifo {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, head, tail, filling, fetched);
        self.meet.next = self.head.q.val() == self.tail.q.val();
        self.full.next = self.meet.val() & self.filling.q.val();
        self.lost.next = self.write.val() & self.full.val();
        self.slots.read_clock.next = self.clock.val();
        self.slots.read_address.next = self.head.q.val();
        self.slots.write_clock.next = self.clock.val();
        self.slots.write_address.next = self.tail.q.val();
        self.slots.write_data.next = self.data_in.val();
        self.slots.write_enable.next = self.write.val() & (!self.full.val());
        self.valid.next = self.fetched.q.val();
        self.data_out.next = self.slots.read_data.val();
        self.fetched.d.next = self.full.val() | (!self.meet.val());
        if self.write.val() & (!self.full.val()) {
            self.tail.d.next = self.tail.q.val() + self.one.val();
            self.filling.d.next = true;
        }
        if self.read.val() & self.fetched.q.val() {
            self.head.d.next = self.head.q.val() + self.one.val();
            self.filling.d.next = false;
            self.fetched.d.next = false;
        }
        if self.clear.val() {
            self.head.d.next = self.tail.q.val();
            self.tail.d.next = self.tail.q.val();
            self.filling.d.next = false;
            self.fetched.d.next = false;
        }
    }
}

/// Holds `reset` from configuration until the clock has been locked for 255 cycles.
#[derive(LogicBlock)]
struct PowerOn {
    pub clock: Signal<In, Clock>,
    pub locked: Signal<In, Bit>,
    pub reset: Signal<Out, Bit>,
    unsettled: DFF<Bit>,
    steady: DFF<Bit>,
    count: DFF<Bits<8>>,
    over: DFF<Bit>,
    one: Constant<Bits<8>>,
    enough: Constant<Bits<8>>,
}

impl PowerOn {
    fn new() -> PowerOn {
        PowerOn {
            clock: Signal::default(),
            locked: Signal::default(),
            reset: Signal::default(),
            unsettled: DFF::default(),
            steady: DFF::default(),
            count: DFF::default(),
            over: DFF::default(),
            one: constant(1u8),
            enough: constant(0xffu8),
        }
    }
}

impl Logic for PowerOn {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, unsettled, steady, count, over);
        self.unsettled.d.next = self.locked.val();
        self.steady.d.next = self.unsettled.q.val();
        self.reset.next = !self.over.q.val();
        if self.count.q.val() == self.enough.val() {
            self.over.d.next = true;
        } else if self.steady.q.val() {
            self.count.d.next = self.count.q.val() + self.one.val();
        }
    }
}
