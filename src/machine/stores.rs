//! The memories of heap and stack: their shapes, and where they lie if they are not on the chip.

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::{BANKS, Config, Encoding, SAVED, Sdram, index_bits};

/// Bits in a word of the external bus, in a word's address, and in a burst's length.
pub const BUS_WIDTH: u32 = 16;
pub const BUS_ADDRESS_BITS: u32 = 28;
pub const BUS_LENGTH_BITS: u32 = 5;

/// Heap and stack lie in external memory, and block RAM holds caches of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct External {
    /// The most nodes to keep on the chip. A power of two, from 64.
    pub cache: u32,
    /// The most frames to keep on the chip. A power of two, from 2.
    pub window: u32,
    pub sdram: Sdram,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub enum Store {
    // Each bank has its own of these four.
    Nodes,
    Ages,
    Marks,
    Free,
    /// The marker's stack.
    Grey,
    Frames,
}

impl Store {
    /// The number of its first copy's cache. Misses are served in this order.
    pub const fn first_cache(self) -> usize {
        match self {
            Store::Frames => Store::Grey.first_cache() + 1,
            store => store as usize * BANKS,
        }
    }
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Shape {
    pub copies: u32,
    /// Entries in each copy, and the bits in one.
    pub depth: u32,
    pub width: u32,
    /// The same of its block RAM. In a cache, a line is an entry, a tag and a dirty bit.
    pub lines: u32,
    pub line_width: u32,
    /// The bus words that an entry takes, and the first copy's address. The others follow it.
    pub length: u32,
    pub base: u32,
}

impl Shape {
    /// The address on the bus of an entry of one copy.
    pub fn address(&self, copy: u32, entry: u32) -> u32 {
        self.base + (copy * self.depth + entry) * self.length
    }
}

impl Config {
    /// This core, with its block RAM as the cache of a heap and a stack that fill 32 MB.
    pub fn with_external(self, sdram: Sdram) -> Config {
        let cache = (1 << self.heap.max(1).ilog2()).max(64);
        // Half the frames are window enough, and in the default core save 13 block RAMs.
        let window = 1 << (self.frames() / 2).max(2).ilog2();
        let external = Some(External { cache, window, sdram });
        Config { heap: 1_000_000, stack: 550_000, external, ..self }
    }

    /// The rows of each bank that fit on the chip. The heap starts at this size.
    pub fn first_rows(&self) -> u32 {
        self.cached(self.rows(), |external| external.cache / BANKS as u32)
    }

    /// Marks in an entry of their store.
    pub fn marks_per_entry(&self) -> u32 {
        if self.external.is_some() { BUS_WIDTH } else { 1 }
    }

    /// The shape of each store, in the order of [`Store`].
    pub fn stores(&self) -> [Shape; 6] {
        let encoding = Encoding::new(*self);
        let (banks, rows, address) = (BANKS as u32, self.rows(), self.address_bits());
        let frame = SAVED as u32 * encoding.atom_bits() + encoding.continuation.width + 1 + address;
        let (marks, first_rows) = (self.marks_per_entry(), self.first_rows());
        let mut end = 0;
        std::array::from_fn(|n| {
            let (copies, depth, width, wanted) = match Store::VARIANTS[n] {
                Store::Nodes => (banks, rows, encoding.node_bits(), first_rows),
                Store::Ages => (banks, rows, 2, first_rows),
                Store::Marks => (banks, rows.div_ceil(marks), marks, first_rows / 2),
                Store::Free => (banks, rows, index_bits(rows), first_rows),
                Store::Grey => (1, banks * rows, address, first_rows),
                Store::Frames => (1, self.frames(), frame, self.external.map_or(0, |it| it.window)),
            };
            let lines = self.cached(depth, |_| wanted);
            let tag = index_bits(depth) - index_bits(lines);
            let line_width = width + self.external.map_or(0, |_| tag + 1);
            let (length, base) = (width.div_ceil(BUS_WIDTH), end);
            end += copies * depth * length;
            Shape { copies, depth, width, lines, line_width, length, base }
        })
    }

    /// The words of external memory that this core needs, if it has an external heap.
    pub fn memory_words(&self) -> u32 {
        let [.., last] = self.stores();
        last.address(last.copies, 0)
    }

    /// The lines of the deepest cache.
    pub fn most_lines(&self) -> u32 {
        self.stores().iter().fold(0, |most, shape| most.max(shape.lines))
    }

    /// How many of `depth` entries are on the chip. A cache has at least one bit of tag.
    fn cached(&self, depth: u32, wanted: impl Fn(External) -> u32) -> u32 {
        self.external.map_or(depth, |external| wanted(external).min(depth.next_power_of_two() / 2))
    }
}
