//! A compiled program: the contents of the code memory, and where each template came from.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use serde::Serialize;

use super::{ALUS, Bits, Config, Encoding, Fault, Names, Tag, Template};

/// A stretch of source text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Place {
    /// The top-level function, as it was written.
    pub function: Arc<str>,
    pub file: Arc<str>,
    pub line: u32,
    pub column: u32,
    pub bytes: Range<u32>,
}

/// What a person needs to know about a template.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Note {
    /// Names the template in listings.
    pub label: String,
    /// The expression that the transfer stands for.
    pub place: Place,
    pub alus: [Option<Place>; ALUS],
    /// The `case` whose table of alternatives starts here.
    pub table: Option<Place>,
    #[serde(skip)]
    pub names: Names,
}

/// A run starts at template 0, with nothing in the registers, the stack or the heap.
#[derive(Clone, Debug)]
pub struct Image {
    config: Config,
    words: Vec<Bits>,
    notes: Vec<Note>,
    constructors: BTreeMap<Tag, String>,
    /// How many fields each constructor has.
    pub arities: BTreeMap<Tag, usize>,
}

impl Image {
    pub fn new(config: Config, templates: impl IntoIterator<Item = (Template, Note)>) -> Image {
        let encoding = Encoding::new(config);
        let (words, notes) = templates
            .into_iter()
            .map(|(template, note)| (encoding.encode(&template), note))
            .unzip();
        Image { config, words, notes, constructors: BTreeMap::new(), arities: BTreeMap::new() }
    }

    /// Gives names to tags, for people to read.
    pub fn with_constructors(self, names: impl IntoIterator<Item = (Tag, String)>) -> Image {
        Image { constructors: names.into_iter().collect(), ..self }
    }

    pub fn constructors(&self) -> &BTreeMap<Tag, String> {
        &self.constructors
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    /// The start of the code memory.
    pub fn words(&self) -> &[Bits] {
        &self.words
    }

    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// The templates, as the core sees them: decoded from the words.
    pub fn templates(&self) -> Vec<Template> {
        let encoding = Encoding::new(self.config);
        let decode = |word| encoding.decode(word).expect("every word was encoded from a template");
        self.words.iter().map(decode).collect()
    }

    pub fn place_of(&self, fault: Fault) -> Option<&Place> {
        let note = self.notes.get(fault.template as usize)?;
        let part = match fault.unit {
            Fault::TABLE => note.table.as_ref(),
            unit => note.alus.get(unit as usize).and_then(Option::as_ref),
        };
        Some(part.unwrap_or(&note.place))
    }
}
