//! What an external heap costs: the caches' misses, and the cycles for which they freeze the core.
//!
//! A frozen core does nothing, so the rest of the simulator runs as if every store were on the
//! chip. This module follows only the tags.

use super::heap::{Uses, bank};
use super::sdram::Controller;
use crate::machine::{ALLOCS, Address, BANKS, Config, Sdram, Shape, Store};

/// An entry of a store, and on whose behalf it is used.
#[derive(Clone, Copy)]
struct Access {
    entry: u32,
    for_collector: bool,
}

fn by(for_collector: bool, entry: u32) -> Option<Access> {
    Some(Access { entry, for_collector })
}

/// What a cache's ports did in one cycle, which it checks in the next. Port A reads or writes.
#[derive(Clone, Copy, Default)]
struct Ports {
    write: Option<Access>,
    read_b: Option<Access>,
    read_a: Option<Access>,
}

#[derive(Clone, Copy)]
struct Line {
    entry: u32,
    dirty: bool,
}

/// Direct-mapped, with one entry to a line, so a write needs nothing from the memory.
struct Cache {
    shape: Shape,
    copy: u32,
    lines: Vec<Line>,
    ports: Ports,
    /// For a stack, its height.
    height: u32,
}

impl Cache {
    /// Makes the line hold this entry. If that is a miss, gives what it held.
    fn claim(&mut self, entry: u32, writes: bool) -> Option<Line> {
        let line = &mut self.lines[(entry & (self.shape.lines - 1)) as usize];
        let evicted =
            (line.entry != entry).then(|| std::mem::replace(line, Line { entry, dirty: false }));
        line.dirty |= writes;
        evicted
    }
}

/// The heights of the stacks at the end of a cycle.
pub(super) struct Heights {
    pub free: [u32; BANKS],
    pub grey: u32,
    pub frames: u32,
}

/// The cycles by which one step is late.
#[derive(Clone, Copy, Default)]
pub(super) struct Stall {
    pub cycles: u64,
    pub for_collector: u64,
}

pub(super) struct Pager {
    /// In the order in which they are served.
    caches: Vec<Cache>,
    /// A bit for each cache whose ports are in use.
    in_use: u32,
    marks_per_entry: u32,
    memory: Controller,
    /// The first cycle in which the last write-back is over.
    idle_at: u64,
    /// Cycles that the tags take to clear after reset.
    clearing: u64,
}

impl Pager {
    pub fn new(config: &Config, sdram: &Sdram) -> Pager {
        let cache = |shape: Shape, copy| {
            let lines = (0..shape.lines).map(|entry| Line { entry, dirty: false }).collect();
            Cache { shape, copy, lines, ports: Ports::default(), height: 0 }
        };
        let copies = |shape: Shape| (0..shape.copies).map(move |copy| cache(shape, copy));
        Pager {
            caches: config.stores().into_iter().flat_map(copies).collect(),
            in_use: 0,
            marks_per_entry: config.marks_per_entry(),
            memory: Controller::new(sdram),
            idle_at: 0,
            clearing: config.most_lines().into(),
        }
    }

    /// Serves the misses that hold up the step which is due in cycle `now`. `writes` are those
    /// that reach the banks in this step.
    pub fn step(
        &mut self,
        now: u64,
        writes: [Option<Address>; ALLOCS + 1],
        uses: Uses,
        heights: Heights,
    ) -> Stall {
        self.note_answers(&uses);
        let mut stall = Stall { cycles: std::mem::take(&mut self.clearing), for_collector: 0 };
        while self.in_use != 0 {
            let cache = self.in_use.trailing_zeros() as usize;
            self.in_use &= self.in_use - 1;
            let Ports { write, read_b, read_a } = std::mem::take(&mut self.caches[cache].ports);
            for (access, writes) in [(write, true), (read_b, false), (read_a, false)] {
                let Some(Access { entry, for_collector }) = access else { continue };
                let Some(evicted) = self.caches[cache].claim(entry, writes) else { continue };
                let cycles =
                    self.serve(now + stall.cycles, cache, evicted, (!writes).then_some(entry));
                stall.cycles += cycles;
                stall.for_collector += if for_collector { cycles } else { 0 };
            }
        }
        self.note_requests(writes, &uses, heights);
        stall
    }

    /// Of the store's copy for this address's bank.
    fn ports(&mut self, store: Store, address: Address) -> &mut Ports {
        let cache = store.first_cache() + bank(address);
        self.in_use |= 1 << cache;
        &mut self.caches[cache].ports
    }

    /// A stack's top is a register. Its RAM takes the old top, or shows the entry below the top.
    fn move_stack(&mut self, store: Store, copy: u32, height: u32, for_collector: bool) {
        let cache = &mut self.caches[store.first_cache() + copy as usize];
        let before = std::mem::replace(&mut cache.height, height);
        if height > before {
            self.ports(store, copy).write = by(for_collector, before);
        // Only the marker's reads of frames can displace the entry of a stack that stands still.
        } else if height > 0 && (height < before || store == Store::Frames) {
            self.ports(store, copy).read_a = by(for_collector, height - 1);
        }
    }

    /// Only when port B's answer comes is it known whether that is wanted.
    fn note_answers(&mut self, uses: &Uses) {
        let marks = self.marks_per_entry;
        if let Some(address) = uses.fetched {
            self.ports(Store::Nodes, address).read_b = by(false, row(address));
            if uses.marking {
                self.ports(Store::Ages, address).read_b = by(true, row(address));
            }
        }
        if let Some(test) = uses.tested {
            self.ports(Store::Marks, test.address).read_b = by(true, row(test.address) / marks);
        }
        for swept in uses.swept.iter().flatten().filter(|swept| swept.reads) {
            self.ports(Store::Ages, swept.address).read_b = by(true, row(swept.address));
            self.ports(Store::Marks, swept.address).read_b = by(true, row(swept.address) / marks);
        }
    }

    fn note_requests(
        &mut self,
        writes: [Option<Address>; ALLOCS + 1],
        uses: &Uses,
        heights: Heights,
    ) {
        for store in [Store::Nodes, Store::Ages] {
            for address in writes.into_iter().flatten() {
                self.ports(store, address).write = by(false, row(address));
            }
            if let Some(address) = uses.peeked {
                self.ports(store, address).read_a = by(true, row(address));
            }
        }
        for touch in uses.swept.iter().chain([&uses.tested]).flatten() {
            let (address, marks) = (touch.address, self.marks_per_entry);
            if touch.changes_age {
                self.ports(Store::Ages, address).write = by(true, row(address));
            }
            if touch.changes_mark {
                self.ports(Store::Marks, address).write = by(true, row(address) / marks);
            }
        }
        for (bank, height) in (0..).zip(heights.free) {
            self.move_stack(Store::Free, bank, height, uses.swept[bank as usize].is_some());
        }
        self.move_stack(Store::Grey, 0, heights.grey, true);
        self.move_stack(Store::Frames, 0, heights.frames, false);
        if let Some(entry) = uses.scanned {
            self.ports(Store::Frames, 0).read_b = by(true, entry);
        }
    }

    /// The cycles that one miss takes. A dirty line is written back last, while the core runs on.
    fn serve(&mut self, now: u64, cache: usize, evicted: Line, wanted: Option<u32>) -> u64 {
        if wanted.is_none() && !evicted.dirty {
            return 0;
        }
        let Cache { shape, copy, .. } = self.caches[cache];
        // A cycle to choose the cache, one to look at the line, and one to hand it to the bus.
        let mut last = (now + 2).max(self.idle_at);
        let mut resumes = last + 1;
        if let Some(entry) = wanted {
            last = self.memory.burst(last + 2, false, shape.address(copy, entry), shape.length);
            // A cycle to fill the line, and one to read it again.
            resumes = last + 3;
        }
        if evicted.dirty {
            let address = shape.address(copy, evicted.entry);
            last = self.memory.burst(last + 2, true, address, shape.length);
        }
        self.idle_at = last + 1;
        resumes - now
    }
}

fn row(address: Address) -> u32 {
    address / BANKS as u32
}
