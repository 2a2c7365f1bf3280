//! Simulated annealing. The cost is the weighted length of the wires, and the crowding of tiles.

use fastrand::Rng;

use super::PlaceError;
use super::die::Die;
use super::fabric::Fabric;
use super::netlist::{Kind, Netlist, Spot};
use super::timing::{Timing, distance};

/// The timing is analysed again in each round, in which each group is tried this often.
const ROUNDS: usize = 3000;
const TRIES: usize = 6;
/// The first and last temperatures. Costs are in tiles of an ordinary wire.
const HOT: f32 = 30.0;
const COLD: f32 = 0.6;
/// The weight of a wire through which every long path runs.
const URGENCY: f32 = 8000.0;
/// What timing may add to a weight at first. Heavy wires would freeze their cells where they start.
const FIRST_CAP: f32 = 4.0;
/// Weights follow the timing slowly, or paths would only take turns at being the longest.
const LEARNING: f32 = 0.005;
/// A tile's input pins beyond this many cost their square, times `CROWDING`.
const ROOMY: f32 = 13.0;
const CROWDING: f32 = 0.4;

struct Annealer<'a> {
    netlist: &'a Netlist,
    fabric: Fabric,
    spots: Vec<Spot>,
    group_of: Vec<usize>,
    /// For each cell, the cells at the other ends of its wires, with the wires' weights.
    ties: Vec<Vec<(u32, f32)>>,
    random: Rng,
    /// The cells of the move being tried, each with where it was and where it goes.
    moves: Vec<(usize, Spot, Spot)>,
}

pub(super) fn anneal(netlist: &Netlist, die: Die, seed: u64) -> Result<Vec<Spot>, PlaceError> {
    let timing = Timing::new(netlist)?;
    let mut annealer = Annealer::new(netlist, die, seed)?;
    let blocks: Vec<_> =
        (0..netlist.cells.len()).filter(|&n| netlist.cells[n].kind == Kind::BlockRam).collect();
    let sites = die.block_ram_sites();
    let mut shares = timing.shares(&annealer.spots, 1.0);
    let mut best = (f32::MAX, annealer.spots.clone());
    for round in 0..ROUNDS {
        let progress = round as f32 / ROUNDS as f32;
        let temperature = HOT * (COLD / HOT).powf(progress);
        let latest = timing.shares(&annealer.spots, 1.0 - 0.75 * progress);
        shares
            .iter_mut()
            .zip(latest)
            .for_each(|(share, latest)| *share += LEARNING * (latest - *share));
        annealer.weigh(&timing, &shares, FIRST_CAP * (URGENCY / FIRST_CAP).powf(progress));
        for _ in 0..TRIES * netlist.groups.len() {
            annealer.try_group(temperature);
        }
        for _ in 0..TRIES * blocks.len() {
            annealer.try_block(&blocks, &sites, temperature);
        }
        let period = timing.period(&annealer.spots);
        if progress > 0.95 && period < best.0 {
            best = (period, annealer.spots.clone());
        }
    }
    Ok(best.1)
}

impl<'a> Annealer<'a> {
    fn new(netlist: &'a Netlist, die: Die, seed: u64) -> Result<Self, PlaceError> {
        let spots: Vec<_> = netlist.cells.iter().map(|cell| cell.spot).collect();
        let mut fabric = Fabric::new(netlist, die);
        let mut group_of = vec![usize::MAX; spots.len()];
        for (index, group) in netlist.groups.iter().enumerate() {
            for &cell in &group.cells {
                if !die.has_logic(spots[cell]) {
                    return Err(PlaceError::Unexpected("a cell is outside the logic tiles".into()));
                }
                group_of[cell] = index;
                fabric.insert(cell, spots[cell]);
            }
        }
        let (ties, random) = (vec![Vec::new(); spots.len()], Rng::with_seed(seed));
        Ok(Annealer { netlist, fabric, spots, group_of, ties, random, moves: Vec::new() })
    }

    fn weigh(&mut self, timing: &Timing, shares: &[f32], cap: f32) {
        self.ties.iter_mut().for_each(Vec::clear);
        for (wire, share) in timing.wires.iter().zip(shares) {
            // The branches of a net share most of their way.
            let weight = (wire.fanout as f32).sqrt().recip() + cap.min(URGENCY * share);
            self.ties[wire.from].push((wire.to as u32, weight));
            self.ties[wire.to].push((wire.from as u32, weight));
        }
    }

    /// Tries to move a random group to a spot nearby. The groups in its way go where it was.
    fn try_group(&mut self, temperature: f32) {
        let index = self.random.usize(..self.netlist.groups.len());
        let stride = self.netlist.groups[index].stride;
        let slot = self.spots[self.netlist.groups[index].cells[0]].slot % 8;
        let reach = [1, 2, 4, 12][self.random.usize(..4)];
        let (dx, dy) = (self.random.i16(-reach..=reach), self.random.i16(-reach..=reach));
        let shift = self.random.i16(0..8) / stride * stride - slot / stride * stride;
        self.moves.clear();
        if !self.add_group(index, dx, dy, shift) {
            return;
        }
        for n in 0..self.moves.len() {
            let (cell, _, to) = self.moves[n];
            let Some(other) = self.fabric.obstacle(cell, to) else { continue };
            let moving = self.moves.iter().any(|&(cell, ..)| cell == other);
            if !moving && !self.add_group(self.group_of[other], -dx, -dy, -shift) {
                return;
            }
        }
        self.settle(temperature);
    }

    /// Adds a group's cells to the move, if they can be shifted so.
    fn add_group(&mut self, index: usize, dx: i16, dy: i16, shift: i16) -> bool {
        let group = &self.netlist.groups[index];
        shift % group.stride == 0
            && group.cells.iter().all(|&cell| {
                let from = self.spots[cell];
                let to = Spot { x: from.x + dx, y: from.y + dy, slot: from.slot + shift };
                self.moves.push((cell, from, to));
                self.fabric.die.has_logic(to) && (0..8).contains(&(from.slot % 8 + shift))
            })
    }

    /// Tries to move a random block RAM to any site. One that is in its way goes where it was.
    fn try_block(&mut self, blocks: &[usize], sites: &[Spot], temperature: f32) {
        let block = blocks[self.random.usize(..blocks.len())];
        let (from, to) = (self.spots[block], sites[self.random.usize(..sites.len())]);
        let other = blocks.iter().find(|&&other| other != block && self.spots[other] == to);
        self.moves.clear();
        self.moves.push((block, from, to));
        self.moves.extend(other.map(|&other| (other, to, from)));
        self.settle(temperature);
    }

    /// Makes the move if it is legal, and costs no more than the temperature allows.
    fn settle(&mut self, temperature: f32) {
        let mut budget = -temperature * self.random.f32().ln() + self.wire_cost();
        self.moves.iter().for_each(|&(cell, _, to)| self.spots[cell] = to);
        budget -= self.wire_cost();
        for n in 0..self.moves.len() {
            let (cell, from, _) = self.moves[n];
            budget += self.crowd_cost(from);
            self.fabric.remove(cell, from);
            budget -= self.crowd_cost(from);
        }
        let mut placed = 0;
        while let Some(&(cell, _, to)) = self.moves.get(placed)
            && budget > 0.0
            && self.fabric.suits(cell, to)
        {
            budget += self.crowd_cost(to);
            self.fabric.insert(cell, to);
            budget -= self.crowd_cost(to);
            placed += 1;
        }
        if placed < self.moves.len() || budget <= 0.0 {
            self.moves[..placed].iter().for_each(|&(cell, _, to)| self.fabric.remove(cell, to));
            for &(cell, from, _) in &self.moves {
                self.spots[cell] = from;
                self.fabric.insert(cell, from);
            }
        }
    }

    fn wire_cost(&self) -> f32 {
        let cost = |cell: usize| -> f32 {
            let length = |other: u32| distance(self.spots[cell], self.spots[other as usize]);
            self.ties[cell].iter().map(|&(other, weight)| weight * length(other)).sum()
        };
        self.moves.iter().map(|&(cell, ..)| cost(cell)).sum()
    }

    fn crowd_cost(&self, spot: Spot) -> f32 {
        CROWDING * (self.fabric.pins(spot) as f32 - ROOMY).max(0.0).powi(2)
    }
}
