//! Finds and parses the files of a program.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::diagnostic::Problem;
use crate::prelude;
use crate::source::{Source, Span};
use crate::syntax::{self, ast};

/// The most files that a program may have, the library's included.
const MAX_MODULES: usize = 1000;
const EXTENSIONS: [&str; 2] = ["fl", "hs"];

pub struct Module {
    pub name: String,
    pub file: u32,
    pub library: bool,
    pub syntax: Rc<ast::Module>,
    /// The module that each of `syntax.imports` names.
    pub imported: Vec<usize>,
    /// The prelude, if it is imported without being named.
    pub prelude: Option<usize>,
}

#[derive(Default)]
pub struct Loaded {
    pub sources: Vec<Source>,
    /// Each comes after those that it imports, so the main module is last.
    pub modules: Vec<Module>,
    pub problems: Vec<Problem>,
}

pub fn load(main: &Source) -> Loaded {
    let mut loader =
        Loader { folder: main.folder(), loaded: Loaded::default(), places: FxHashMap::default() };
    loader.import(prelude::RUNTIME, Span::default(), true);
    loader.add("Main", main.clone(), false);
    loader.loaded
}

/// Parsing the library is much of the work on a small program, so each thread does it once.
/// Spans have the file's number in them, and that depends on the order of imports.
fn parse_once(name: &str, file: u32, parse: impl FnOnce() -> Rc<ast::Module>) -> Rc<ast::Module> {
    thread_local! {
        static PARSED: RefCell<FxHashMap<(String, u32), Rc<ast::Module>>> = RefCell::default();
    }
    PARSED.with_borrow_mut(|parsed| parsed.entry((name.into(), file)).or_insert_with(parse).clone())
}

struct Loader<'a> {
    folder: &'a Path,
    loaded: Loaded,
    /// By name and by whether it is the library's. A module has no place until its imports do.
    places: FxHashMap<(String, bool), Option<usize>>,
}

impl Loader<'_> {
    fn add(&mut self, name: &str, source: Source, library: bool) -> usize {
        let file = self.loaded.sources.len() as u32;
        let mut parse = || Rc::new(syntax::parse(file, source.text(), &mut self.loaded.problems));
        let syntax = if library { parse_once(name, file, parse) } else { parse() };
        self.loaded.sources.push(source);
        let name = match &syntax.name {
            Some(declared) if name == "Main" => declared.text.to_string(),
            _ => name.to_owned(),
        };
        self.places.insert((name.clone(), library), None);
        let names = || syntax.imports.iter().map(|import| &import.module);
        let imported = names().filter_map(|it| self.import(&it.text, it.span, library)).collect();
        let implicit = !library && names().all(|it| &*it.text != prelude::PRELUDE);
        let prelude =
            implicit.then(|| self.import(prelude::PRELUDE, Span::default(), true)).flatten();
        let place = self.loaded.modules.len();
        self.places.insert((name.clone(), library), Some(place));
        self.loaded.modules.push(Module { name, file, library, syntax, imported, prelude });
        place
    }

    fn import(&mut self, name: &str, span: Span, from_library: bool) -> Option<usize> {
        let path = if from_library { None } else { self.path_of(name) };
        let library = path.is_none();
        let outcome = match self.places.get(&(name.to_owned(), library)) {
            Some(place) => {
                place.ok_or_else(|| Problem::new(span, format!("`{name}` imports itself")))
            }
            None => self.read(name, span, path).map(|source| self.add(name, source, library)),
        };
        outcome.map_err(|problem| self.loaded.problems.push(problem)).ok()
    }

    fn path_of(&self, name: &str) -> Option<PathBuf> {
        let stem = self.folder.join(name.replace('.', "/"));
        EXTENSIONS
            .iter()
            .map(|extension| stem.with_extension(extension))
            .find(|path| path.is_file())
    }

    fn read(&self, name: &str, span: Span, path: Option<PathBuf>) -> Result<Source, Problem> {
        if self.loaded.sources.len() >= MAX_MODULES {
            return Err(Problem::new(
                span,
                format!("this is over the limit of {MAX_MODULES} modules"),
            ));
        }
        match path {
            Some(path) => {
                Source::from_path(path).map_err(|error| Problem::new(span, error.to_string()))
            }
            None => prelude::source(name).ok_or_else(|| {
                let file = name.replace('.', "/");
                Problem::new(span, format!("there is no module `{name}`"))
                    .help(format!(
                        "it is not in the library, and no {file}.fl is beside the main file"
                    ))
                    .suggest(name, prelude::modules())
            }),
        }
    }
}
