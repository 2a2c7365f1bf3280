//! Wide words, and the named fields that they are cut into.

/// A run of at most 96 bits in a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    pub offset: u32,
    pub width: u32,
}

/// Lays out fields one after another, and remembers their names for the Verilog.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub fields: Vec<(String, Field)>,
    pub width: u32,
}

impl Layout {
    pub fn field(&mut self, name: impl Into<String>, width: u32) -> Field {
        let field = Field { offset: self.width, width };
        self.fields.push((name.into(), field));
        self.width += width;
        field
    }

    /// Fields that lie side by side, named `name0`, `name1` and so on.
    pub fn array<const N: usize>(&mut self, name: &str, width: u32) -> [Field; N] {
        std::array::from_fn(|n| self.field(format!("{name}{n}"), width))
    }
}

/// A word of any width, as 32-bit limbs with the least significant first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Bits(pub Vec<u32>);

impl Bits {
    pub fn zero(width: u32) -> Bits {
        Bits(vec![0; width.div_ceil(32) as usize])
    }

    pub fn get(&self, field: Field) -> u128 {
        let limbs = field.offset / 32..(field.offset + field.width).div_ceil(32);
        let limbs = self.0[limbs.start as usize..limbs.end as usize].iter();
        let window = limbs.rev().fold(0, |high, &limb| high << 32 | limb as u128);
        window >> (field.offset % 32) & mask(field.width)
    }

    /// Writes the low bits of `value` to a field that is still zero.
    pub fn put(&mut self, field: Field, value: impl Into<u128>) {
        let mut window = (value.into() & mask(field.width)) << (field.offset % 32);
        for limb in &mut self.0[field.offset as usize / 32..] {
            if window == 0 {
                break;
            }
            *limb |= window as u32;
            window >>= 32;
        }
    }

    /// The word as `$readmemh` reads it.
    pub fn to_hex(&self, width: u32) -> String {
        let nibble = |n: usize| self.0[n / 8] >> (n % 8 * 4) & 15;
        let nibbles = (0..width.div_ceil(4) as usize).rev().map(nibble);
        nibbles.filter_map(|nibble| char::from_digit(nibble, 16)).collect()
    }
}

pub(super) fn mask(width: u32) -> u128 {
    (1 << width) - 1
}
