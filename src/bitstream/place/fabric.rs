//! The logic tiles of an ECP5-85F, and which cells may share one.

use super::netlist::{Kind, Needs, Netlist, Spot};

const COLUMNS: i16 = 127;
const ROWS: i16 = 96;
const EMPTY: u32 = u32::MAX;

/// Every twelfth row holds block RAMs or multipliers, and the rim holds pins.
pub(super) fn has_logic(spot: Spot) -> bool {
    (2..COLUMNS - 2).contains(&spot.x) && (2..ROWS - 2).contains(&spot.y) && spot.y % 12 != 10
}

/// Four rows of thirteen fours. The clock's spine moves the right half over by two columns.
pub(super) fn block_ram_sites() -> impl Iterator<Item = Spot> {
    let column = |n: i16| 4 + n / 4 * 9 + n % 4 * 2 + if n < 28 { 0 } else { 2 };
    let row = move |y| (0..52).map(move |n| Spot { x: column(n), y, slot: n % 4 });
    [22, 46, 70, 82].into_iter().flat_map(row)
}

pub(super) fn tile(spot: Spot) -> usize {
    spot.y as usize * COLUMNS as usize + spot.x as usize
}

pub(super) struct Fabric {
    /// For each cell, unless it takes no slot.
    needs: Vec<Option<Needs>>,
    slots: Vec<[u32; 16]>,
    pins: Vec<u8>,
}

impl Fabric {
    pub fn new(netlist: &Netlist) -> Fabric {
        let tiles = (COLUMNS * ROWS) as usize;
        let needs = netlist.cells.iter();
        let needs =
            needs.map(|it| matches!(it.kind, Kind::Lut | Kind::FlipFlop).then_some(it.needs));
        Fabric { needs: needs.collect(), slots: vec![[EMPTY; 16]; tiles], pins: vec![0; tiles] }
    }

    /// The cell that keeps `cell` from this spot.
    pub fn obstacle(&self, cell: usize, spot: Spot) -> Option<usize> {
        let occupant = self.slots[tile(spot)][spot.slot as usize];
        (occupant != EMPTY && self.needs[cell].is_some()).then_some(occupant as usize)
    }

    pub fn insert(&mut self, cell: usize, spot: Spot) {
        if let Some(needs) = self.needs[cell] {
            self.slots[tile(spot)][spot.slot as usize] = cell as u32;
            self.pins[tile(spot)] += needs.pins;
        }
    }

    pub fn remove(&mut self, cell: usize, spot: Spot) {
        if let Some(needs) = self.needs[cell] {
            self.slots[tile(spot)][spot.slot as usize] = EMPTY;
            self.pins[tile(spot)] -= needs.pins;
        }
    }

    pub fn pins(&self, spot: Spot) -> u8 {
        self.pins[tile(spot)]
    }

    /// Whether `cell` agrees with the others in this tile on the signals that they share.
    pub fn suits(&self, cell: usize, spot: Spot) -> bool {
        let Some(own) = self.needs[cell] else { return true };
        fn differ<T: PartialEq>(a: Option<T>, b: Option<T>) -> bool {
            a.is_some() && b.is_some() && a != b
        }
        let occupants = (0..).zip(self.slots[tile(spot)]).filter(|&(_, other)| other != EMPTY);
        occupants.filter_map(|(slot, other)| Some((slot, self.needs[other as usize]?))).all(
            |(slot, other): (i16, Needs)| {
                let (same_pair, same_slice) =
                    (slot % 8 == spot.slot % 8, slot % 8 / 2 == spot.slot % 8 / 2);
                !(slot == spot.slot
                    || same_pair && own.extra_input && other.extra_input
                    || same_slice
                        && (differ(own.carry, other.carry) || differ(own.enable, other.enable))
                    || differ(own.clock_and_reset, other.clock_and_reset)
                    || differ(own.polarity, other.polarity))
            },
        )
    }
}
