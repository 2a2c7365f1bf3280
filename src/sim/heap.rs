//! The heap: banks of nodes, each with a free list, a sweeper and one port to write through.
//!
//! The reducer reads through a port of its own, and sees its writes at once. They reach the banks
//! a cycle later, and the collector has the use of a bank only in a cycle without one.

use std::ops::Index;

use crate::machine::{ALLOCS, Address, BANKS, Config, Node};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Age {
    /// On a free list.
    Free,
    /// Lives through this collection only if it is marked.
    Old,
    /// Written since this collection began, and not swept yet.
    New,
}

/// A set of banks, a bit for each.
pub(super) type Banks = u8;

/// The collector's use of one node's age and mark.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    pub address: Address,
    pub reads: bool,
    pub changes_age: bool,
    pub changes_mark: bool,
}

/// What a cycle asks of the memories, besides the reducer's writes. Only an external heap cares.
#[derive(Clone, Copy, Default)]
pub(super) struct Uses {
    /// By the last cycle's transfer.
    pub fetched: Option<Address>,
    pub marking: bool,
    pub peeked: Option<Address>,
    pub tested: Option<Touch>,
    pub swept: [Option<Touch>; BANKS],
    /// The entry of the stack's RAM that the marker reads.
    pub scanned: Option<u32>,
}

pub(super) struct Heap {
    nodes: Vec<Node>,
    ages: Vec<Age>,
    marks: Vec<bool>,
    free: [Vec<Address>; BANKS],
    /// Each bank's next node to sweep. What is written at or after it is new.
    unswept: [Address; BANKS],
    /// The reducer's latest writes: its allocations, then the one that overwrites a node.
    pub writes: [Option<Address>; ALLOCS + 1],
    /// The banks that this cycle may allocate from.
    stocked: Banks,
    /// Spreads allocations over the banks, whatever rhythm the program has. The low 16 bits count.
    /// As a `u16` it is stored narrow and loaded wide, which stalls an x86 in every cycle.
    dice: u32,
    pub uses: Uses,
}

pub(super) fn bank(address: Address) -> usize {
    address as usize % BANKS
}

impl Index<Address> for Heap {
    type Output = Node;

    fn index(&self, address: Address) -> &Node {
        &self.nodes[address as usize]
    }
}

impl Heap {
    /// A heap full of garbage, whose first sweep will fill the free lists.
    pub fn new(config: &Config) -> Heap {
        let mut heap = Heap {
            nodes: Vec::new(),
            ages: Vec::new(),
            marks: Vec::new(),
            free: Default::default(),
            unswept: std::array::from_fn(|bank| bank as Address),
            writes: [None; _],
            stocked: 0,
            dice: 1,
            uses: Uses::default(),
        };
        heap.grow(config.first_rows());
        heap
    }

    /// Adds garbage, up to this many nodes in each bank.
    pub fn grow(&mut self, rows: u32) {
        let size = rows as usize * BANKS;
        self.nodes.resize(size, Node::default());
        self.ages.resize(size, Age::Old);
        self.marks.resize(size, false);
    }

    /// A node, as the reducer reads it.
    #[inline]
    pub fn fetch(&mut self, address: Address) -> &Node {
        self.uses.fetched = Some(address);
        &self[address]
    }

    /// Hands the ports from the collector to the reducer.
    #[inline]
    pub fn start_writes(&mut self, stocked: Banks) {
        self.stocked = stocked;
        self.writes = [None; _];
        // A linear feedback shift register with a period of 65,535.
        self.dice = self.dice << 1 | (self.dice & 0xb400).count_ones() & 1;
    }

    /// The address for an allocation. From a random bank, the first slot searches upward and the
    /// second downward, so they differ if two banks are to be had.
    #[inline]
    pub fn take(&mut self, slot: usize, written: Option<Address>) -> Address {
        let allowed = self.stocked & !written.map_or(0, |address| 1 << bank(address));
        let start = self.dice as usize;
        let mut order =
            (0..BANKS).map(|n| (start + if slot == 0 { n } else { BANKS - 1 - n }) % BANKS);
        let chosen = order.find(|bank| allowed >> bank & 1 != 0);
        chosen
            .and_then(|bank| self.free[bank].pop())
            .expect("the reducer waits while banks are empty")
    }

    #[inline]
    pub fn initialise(&mut self, slot: usize, address: Address, node: Node) {
        self.writes[slot] = Some(address);
        self.nodes[address as usize] = node;
        let swept = address < self.unswept[bank(address)];
        self.ages[address as usize] = if swept { Age::Old } else { Age::New };
    }

    #[inline]
    pub fn overwrite(&mut self, address: Address, node: Node) {
        self.initialise(ALLOCS, address, node);
    }

    /// Frees a node whose only pointer has been used.
    #[inline]
    pub fn release(&mut self, address: Address) {
        self.overwrite(address, Node::hole(0));
        self.ages[address as usize] = Age::Free;
        self.free[bank(address)].push(address);
    }

    #[inline]
    pub fn is_old(&self, address: Address) -> bool {
        self.ages[address as usize] == Age::Old
    }

    pub fn is_free(&self, address: Address) -> bool {
        self.ages[address as usize] == Age::Free
    }

    /// The banks whose ports the reducer's writes take in this cycle.
    #[inline]
    pub fn busy(&self) -> Banks {
        self.writes
            .iter()
            .fold(0, |busy, write| busy | write.map_or(0, |address| 1 << bank(address)))
    }

    /// A node, as the collector reads it if the port is free.
    pub fn peek(&mut self, address: Address) -> Option<Node> {
        self.uses.peeked = (self.busy() >> bank(address) & 1 == 0).then_some(address);
        self.uses.peeked.map(|address| self[address])
    }

    /// The length of each free list.
    #[inline]
    pub fn stock(&self) -> [u32; BANKS] {
        std::array::from_fn(|bank| self.free[bank].len() as u32)
    }

    /// Marks a node, and says whether that is news.
    pub fn mark(&mut self, address: Address) -> bool {
        let news = !std::mem::replace(&mut self.marks[address as usize], true);
        let touch = Touch { address, reads: true, changes_age: false, changes_mark: news };
        self.uses.tested = Some(touch);
        news
    }

    /// From now on, until it is swept, a node that is written is new.
    pub fn rewind(&mut self) {
        self.unswept = std::array::from_fn(|bank| bank as Address);
    }

    /// Sweeps a node in each bank that is not busy. False if there was nothing left to sweep.
    /// Of `fresh` nodes, which have never been used, nothing is read.
    pub fn sweep(&mut self, fresh: bool) -> bool {
        let (busy, size) = (self.busy(), self.nodes.len() as Address);
        let unfinished = self.unswept.iter().any(|&address| address < size);
        for bank in 0..BANKS {
            let address = self.unswept[bank];
            if address >= size || busy >> bank & 1 != 0 {
                continue;
            }
            let marked = std::mem::take(&mut self.marks[address as usize]);
            let age = &mut self.ages[address as usize];
            let before = *age;
            match before {
                Age::Old if !marked => {
                    *age = Age::Free;
                    self.free[bank].push(address);
                }
                Age::New => *age = Age::Old,
                _ => {}
            }
            let (changes_age, changes_mark) = (*age != before, marked || fresh);
            self.uses.swept[bank] =
                Some(Touch { address, reads: !fresh, changes_age, changes_mark });
            self.unswept[bank] += BANKS as Address;
        }
        unfinished
    }
}
