//! The first cycle in which the RTL and the reference differ, for a person to read.

use std::fmt;

use crate::machine::{Code, Field, Image, Layout, Note};

#[derive(Clone, Debug, thiserror::Error)]
pub struct Mismatch {
    /// Counted from the last reset.
    pub cycle: u64,
    /// The template that the reference is at. What differs was computed in the cycle before.
    pub template: Code,
    pub note: Option<Note>,
    /// Each field's name, with its value in the reference and in the RTL, in hexadecimal.
    pub fields: Vec<(String, String, String)>,
}

impl Mismatch {
    pub(super) fn new(
        image: &Image,
        layout: &Layout,
        cycle: u64,
        expected: &str,
        observed: &str,
    ) -> Self {
        let both =
            |(name, at): &(String, Field)| (name.clone(), hex(expected, *at), hex(observed, *at));
        let fields: Vec<_> = layout.fields.iter().map(both).collect();
        // `template` is zero once the core has stopped, and `fault_template` until then.
        let template = fields
            .iter()
            .filter(|(name, ..)| name == "template" || name == "fault_template")
            .filter_map(|(_, value, _)| Code::from_str_radix(value, 16).ok())
            .sum();
        Mismatch { cycle, template, note: image.notes().get(template as usize).cloned(), fields }
    }

    /// The names of the fields that differ.
    pub fn differing(&self) -> Vec<&str> {
        self.fields.iter().filter(|(_, a, b)| a != b).map(|(name, ..)| name.as_str()).collect()
    }
}

/// A field of a binary number. A digit with an unknown bit is `x`.
fn hex(binary: &str, at: Field) -> String {
    let bits: Vec<_> =
        binary.chars().rev().skip(at.offset as usize).take(at.width as usize).collect();
    let digit = |bits: &[char]| {
        let value = bits.iter().rev().try_fold(0, |high, bit| Some(high << 1 | bit.to_digit(2)?));
        value.and_then(|value| char::from_digit(value, 16)).unwrap_or('x')
    };
    bits.chunks(4).rev().map(digit).collect()
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "the RTL and the reference differ in cycle {}, at template {}",
            self.cycle, self.template
        )?;
        if let Some(Note { label, place, .. }) = &self.note {
            write!(
                f,
                " ({label}) of `{}`, {}:{}:{}",
                place.function, place.file, place.line, place.column
            )?;
        }
        write!(
            f,
            "\nFields that are zero in both are left out.\n  {:18} {:>18} {:>18}",
            "", "reference", "RTL"
        )?;
        for (name, expected, observed) in &self.fields {
            if expected.chars().chain(observed.chars()).any(|digit| digit != '0') {
                let mark = if expected == observed { "" } else { "  <- differs" };
                write!(f, "\n  {name:18} {expected:>18} {observed:>18}{mark}")?;
            }
        }
        Ok(())
    }
}
