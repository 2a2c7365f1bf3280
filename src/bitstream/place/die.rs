//! Where each size of ECP5 has its logic and its block RAM, as Project Trellis's tile grids say.

use super::netlist::Spot;

#[derive(Clone, Copy, Debug)]
pub(super) struct Die {
    columns: i16,
    rows: i16,
    /// The rows of block RAM. They and the multipliers' rows recur at every twelfth.
    ram_rows: &'static [i16],
    /// The block RAMs of a row stand in fours: this many left and right of the clock's spine.
    fours: [i16; 2],
}

impl Die {
    /// From nextpnr's name for the part, such as `lfe5um_45f`.
    pub fn of(part: &str) -> Option<Die> {
        let (columns, rows, ram_rows, fours): (_, _, &[_], _) = match part.split_once('_')?.1 {
            "12f" | "25f" => (73, 51, &[25, 37], [3, 4]),
            "45f" => (91, 72, &[10, 34, 58], [4, 5]),
            "85f" => (127, 96, &[22, 46, 70, 82], [7, 6]),
            _ => return None,
        };
        Some(Die { columns, rows, ram_rows, fours })
    }

    pub fn tiles(&self) -> usize {
        self.columns as usize * self.rows as usize
    }

    pub fn tile(&self, spot: Spot) -> usize {
        spot.y as usize * self.columns as usize + spot.x as usize
    }

    /// The rim holds pins.
    pub fn has_logic(&self, Spot { x, y, .. }: Spot) -> bool {
        let is_inside = (2..self.columns - 2).contains(&x) && (2..self.rows - 2).contains(&y);
        is_inside && y % 12 != self.ram_rows[0] % 12
    }

    pub fn block_ram_sites(&self) -> Vec<Spot> {
        let [left, right] = self.fours;
        let column = move |n: i16| 4 + n / 4 * 9 + n % 4 * 2 + if n / 4 < left { 0 } else { 2 };
        let site = move |y, n| Spot { x: column(n), y, slot: n % 4 };
        let row = |&y| (0..4 * (left + right)).map(move |n| site(y, n));
        self.ram_rows.iter().flat_map(row).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sizes_are_those_of_the_data_sheet() {
        for (part, luts, rams) in
            [("lfe5u_25f", 24_288, 56), ("lfe5um_45f", 43_848, 108), ("lfe5um5g_85f", 83_640, 208)]
        {
            let die = Die::of(part).unwrap();
            let row = |y| (0..die.columns).map(move |x| Spot { x, y, slot: 0 });
            let logic = (0..die.rows).flat_map(row).filter(|&spot| die.has_logic(spot));
            assert_eq!((8 * logic.count(), die.block_ram_sites().len()), (luts, rams), "{part}");
        }
    }
}
