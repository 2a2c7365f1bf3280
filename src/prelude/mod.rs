//! The library, written in F-lite. The modules under `Redgen` hold the code; the others give it
//! Haskell's names.

use std::sync::LazyLock;

use include_dir::{Dir, include_dir};

use crate::source::Source;
use crate::syntax::{self, ast::Item};

pub(crate) const PRELUDE: &str = "Prelude";
/// The module that also holds the compiler's intrinsics and tables.
pub(crate) const PRIMITIVE: &str = "Redgen.Primitive";
/// The module in whose scope the compiler finds the functions that it calls.
pub(crate) const RUNTIME: &str = "Redgen.Runtime";

/// How the name of each of the library's files starts.
pub(crate) const FOLDER: &str = "<library>/";

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/prelude");

/// The name and text of each module. The shortest names come first, as they are the best advice.
static LIBRARY: LazyLock<Vec<(String, &str)>> = LazyLock::new(|| {
    let (mut folders, mut library) = (vec![&FILES], Vec::new());
    while let Some(folder) = folders.pop() {
        folders.extend(folder.dirs());
        library.extend(folder.files().filter_map(|file| {
            let name = file.path().to_str()?.strip_suffix(".fl")?.replace('/', ".");
            Some((name, file.contents_utf8()?))
        }));
    }
    library.sort_by_key(|(name, _)| (name.len(), name.clone()));
    library
});

/// Names that people expect but the library cannot have, and what to tell them.
const ABSENT: &[(&str, &str)] = &[
    (
        "/ ** sqrt pi exp log logBase sin cos floor ceiling round truncate realToFrac toRational",
        "there are no floating-point numbers; `div` divides integers",
    ),
    (
        "toEnum mempty mappend mconcat <> traverse foldMap guard mzero mplus msum <|> fail reads",
        "it needs type classes, which are not supported",
    ),
    (
        "readFile writeFile appendFile hPutStr hPutStrLn hPrint stderr getArgs",
        "the core has no files, only a console",
    ),
    ("isEOF", "`getContents` and `interact` read to the end of input"),
    ("!=", "\"not equal\" is written `/=`"),
    ("%", "`mod` and `rem` give remainders"),
];

/// The modules that are private, or whose names are meant to be qualified.
const UNADVISED: [&str; 5] = ["Redgen", "Data.Map", "Data.Set", "Data.IntMap", "Data.IntSet"];

/// The names of the library's modules.
pub fn modules() -> impl Iterator<Item = &'static str> {
    LIBRARY.iter().map(|(name, _)| name.as_str())
}

/// The text of a module of the library.
pub fn source(module: &str) -> Option<Source> {
    let (_, text) = LIBRARY.iter().find(|(name, _)| name == module)?;
    Some(Source::from_text(format!("{FOLDER}{}.fl", module.replace('.', "/")), text))
}

/// What to tell someone who expected `name` to be in scope.
pub(crate) fn advice(name: &str) -> Option<String> {
    if let Some((_, reason)) =
        ABSENT.iter().find(|(names, _)| names.split(' ').any(|it| it == name))
    {
        return Some((*reason).into());
    }
    let (module, _) = LIBRARY
        .iter()
        .filter(|(module, _)| !UNADVISED.iter().any(|start| module.starts_with(start)))
        .find(|(_, text)| text.contains(name) && offers(text, name))?;
    Some(format!("it needs `import {module}`"))
}

/// Whether a module lists `name` among its exports, or defines it and exports all that it defines.
fn offers(module: &str, name: &str) -> bool {
    let module = syntax::parse(0, module, &mut Vec::new());
    let listed = module.exports.iter().flatten().filter_map(|item| match item {
        Item::Value(name) => Some(name),
        _ => None,
    });
    let own = module.name.as_ref().map(|name| &name.text);
    let is_own = |item: &Item| matches!(item, Item::Module(it) if Some(&it.text) == own);
    let is_open = module.exports.as_ref().is_none_or(|items| items.iter().any(is_own));
    let defined = module.bindings.list.iter().filter(|_| is_open).flat_map(|it| it.names());
    listed.chain(defined).any(|other| &*other.text == name)
}
