//! The cells in each logic tile, and which may share one.

use super::die::Die;
use super::netlist::{Kind, Needs, Netlist, Spot};

const EMPTY: u32 = u32::MAX;

pub(super) struct Fabric {
    pub die: Die,
    /// For each cell, unless it takes no slot.
    needs: Vec<Option<Needs>>,
    slots: Vec<[u32; 16]>,
    pins: Vec<u8>,
}

impl Fabric {
    pub fn new(netlist: &Netlist, die: Die) -> Fabric {
        let needs = netlist.cells.iter();
        let needs =
            needs.map(|it| matches!(it.kind, Kind::Lut | Kind::FlipFlop).then_some(it.needs));
        let (slots, pins) = (vec![[EMPTY; 16]; die.tiles()], vec![0; die.tiles()]);
        Fabric { die, needs: needs.collect(), slots, pins }
    }

    /// The cell that keeps `cell` from this spot.
    pub fn obstacle(&self, cell: usize, spot: Spot) -> Option<usize> {
        let occupant = self.slots[self.die.tile(spot)][spot.slot as usize];
        (occupant != EMPTY && self.needs[cell].is_some()).then_some(occupant as usize)
    }

    pub fn insert(&mut self, cell: usize, spot: Spot) {
        if let Some(needs) = self.needs[cell] {
            self.slots[self.die.tile(spot)][spot.slot as usize] = cell as u32;
            self.pins[self.die.tile(spot)] += needs.pins;
        }
    }

    pub fn remove(&mut self, cell: usize, spot: Spot) {
        if let Some(needs) = self.needs[cell] {
            self.slots[self.die.tile(spot)][spot.slot as usize] = EMPTY;
            self.pins[self.die.tile(spot)] -= needs.pins;
        }
    }

    pub fn pins(&self, spot: Spot) -> u8 {
        self.pins[self.die.tile(spot)]
    }

    /// Whether `cell` agrees with the others in this tile on the signals that they share.
    pub fn suits(&self, cell: usize, spot: Spot) -> bool {
        let Some(own) = self.needs[cell] else { return true };
        fn differ<T: PartialEq>(a: Option<T>, b: Option<T>) -> bool {
            a.is_some() && b.is_some() && a != b
        }
        let occupants =
            (0..).zip(self.slots[self.die.tile(spot)]).filter(|&(_, other)| other != EMPTY);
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
