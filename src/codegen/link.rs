//! Merges equal drafts, and gives the rest their addresses.

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::draft::{Draft, Drafts, Ref};
use crate::ir::{Program, Site};
use crate::machine::{Code, Config, Image, Note, Transfer};

/// Merging drafts can make those that refer to them equal in turn. Few remain after this often.
const ROUNDS: usize = 6;

impl Drafts {
    pub fn merge(&mut self, program: &Program, config: &Config) {
        // Faults must still name the right function.
        let function = |site: Site| &*program.places[site.0 as usize].function;
        for _ in 0..ROUNDS {
            let mut renamed = FxHashMap::default();
            let mut first_draft =
                FxHashMap::with_capacity_and_hasher(self.drafts.len(), FxBuildHasher);
            self.drafts.retain(|&label, draft| {
                let fails =
                    matches!(draft.template.transfer, Transfer::Fail(_)).then_some(draft.site);
                let places = (function(draft.site), fails, draft.alus);
                let first = *first_draft.entry((draft.template.clone(), places)).or_insert(label);
                renamed.extend((first != label).then_some((Ref::Code(label), first)));
                first == label
            });
            let rename = |renamed: &FxHashMap<Ref, u32>, it @ (Ref::Code(id) | Ref::Table(id))| {
                renamed.get(&it).copied().unwrap_or(id)
            };
            let mut first_table = FxHashMap::default();
            self.tables.retain(|&id, table| {
                table
                    .entries
                    .iter_mut()
                    .for_each(|entry| *entry = rename(&renamed, Ref::Code(*entry)));
                let first =
                    *first_table.entry((table.entries.clone(), function(table.site))).or_insert(id);
                renamed.extend((first != id).then_some((Ref::Table(id), first)));
                first == id
            });
            if renamed.is_empty() {
                break;
            }
            self.drafts
                .values_mut()
                .for_each(|draft| draft.rename(config, |it| rename(&renamed, it)));
        }
    }

    /// Places the tables, largest first, and then the other templates in the gaps.
    pub fn place(&self) -> Placement<'_> {
        let mut placement = Placement { memory: Vec::new(), addresses: FxHashMap::default() };
        placement.put(self, 0, self.boot, None);
        let mut tables: Vec<_> = self.tables.iter().collect();
        tables.sort_by_key(|(_, table)| std::cmp::Reverse(table.entries.len()));
        for same_size in tables.chunk_by(|a, b| a.1.entries.len() == b.1.entries.len()) {
            let mut address = 0;
            for &(&id, table) in same_size {
                address = placement.gap(address, table.entries.len());
                placement.addresses.insert(Ref::Table(id), address as Code);
                for (n, &label) in table.entries.iter().enumerate() {
                    placement.put(self, address + n, label, (n == 0).then_some(table.site));
                }
            }
        }
        let mut address = 0;
        for &label in self.drafts.keys() {
            if !placement.addresses.contains_key(&Ref::Code(label)) {
                address = placement.gap(address, 1);
                placement.put(self, address, label, None);
            }
        }
        placement
    }
}

pub struct Placement<'a> {
    /// The draft at each address, and the site of the table that starts there.
    pub memory: Vec<Option<(&'a Draft, Option<Site>)>>,
    addresses: FxHashMap<Ref, Code>,
}

impl<'a> Placement<'a> {
    /// The first free and aligned place for `size` templates, at or after `from`.
    fn gap(&self, from: usize, size: usize) -> usize {
        let is_free = |&at: &usize| self.memory.iter().skip(at).take(size).all(Option::is_none);
        (from..).step_by(size.next_power_of_two()).find(is_free).expect("memory has no end")
    }

    fn put(&mut self, drafts: &'a Drafts, address: usize, label: u32, table: Option<Site>) {
        self.memory.resize(self.memory.len().max(address + 1), None);
        self.memory[address] = Some((&drafts.drafts[&label], table));
        self.addresses.entry(Ref::Code(label)).or_insert(address as Code);
    }

    /// `note` is given each entry of [`Placement::memory`].
    pub fn image(&self, config: &Config, note: impl Fn(&Draft, Option<Site>) -> Note) -> Image {
        let entry = |entry: &Option<(&Draft, _)>| {
            let Some((draft, table)) = *entry else { return Default::default() };
            (draft.resolve(config, |it| self.addresses[&it]), note(draft, table))
        };
        Image::new(*config, self.memory.iter().map(entry))
    }
}
