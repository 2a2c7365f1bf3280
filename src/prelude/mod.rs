//! The library, written in F-lite. The modules under `Redgen` hold the code; the others give it
//! Haskell's names.

use crate::source::Source;
use crate::syntax::{self, ast::Item};

pub(crate) const PRELUDE: &str = "Prelude";
/// The module that also holds the compiler's intrinsics and tables.
pub(crate) const PRIMITIVE: &str = "Redgen.Primitive";
/// The module in whose scope the compiler finds the functions that it calls.
pub(crate) const RUNTIME: &str = "Redgen.Runtime";

/// How the name of each of the library's files starts.
pub(crate) const FOLDER: &str = "<library>/";

macro_rules! library {
    ($($first:ident $(. $rest:ident)*),* $(,)?) => {
        &[$((
            concat!(stringify!($first) $(, ".", stringify!($rest))*),
            include_str!(concat!(stringify!($first) $(, "/", stringify!($rest))*, ".fl")),
        )),*]
    };
}

const LIBRARY: &[(&str, &str)] = library![
    Prelude,
    Data.List,
    Data.Char,
    Data.Maybe,
    Data.Either,
    Data.Bits,
    Data.Function,
    Data.Ord,
    Data.Tuple,
    Data.IORef,
    Data.STRef,
    Data.STRef.Lazy,
    Control.Monad,
    Control.Monad.ST,
    Control.Monad.ST.Unsafe,
    Control.Monad.ST.Lazy,
    Control.Monad.ST.Lazy.Unsafe,
    Debug.Trace,
    System.Board,
    System.IO,
    System.IO.Unsafe,
    Redgen.Primitive,
    Redgen.Base,
    Redgen.List,
    Redgen.Enum,
    Redgen.Text,
    Redgen.IO,
    Redgen.ST,
    Redgen.LazyST,
    Redgen.Runtime,
];

/// Names from Haskell's Prelude that cannot be had, and why.
const ABSENT: [(&str, &str); 3] = [
    (
        "/ ** sqrt pi exp log sin cos floor ceiling round truncate realToFrac",
        "there are no floating-point numbers; `div` divides integers",
    ),
    (
        "toEnum mempty mappend mconcat <> traverse foldMap",
        "it needs type classes, which are not supported",
    ),
    ("readFile writeFile appendFile", "the core has no files, only a console"),
];

/// The names of the library's modules.
pub fn modules() -> impl Iterator<Item = &'static str> {
    LIBRARY.iter().map(|&(name, _)| name)
}

/// The text of a module of the library.
pub fn source(module: &str) -> Option<Source> {
    let &(_, text) = LIBRARY.iter().find(|&&(name, _)| name == module)?;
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
        .filter(|(module, _)| !module.starts_with("Redgen"))
        .find(|(_, text)| text.contains(name) && offers(text, name))?;
    Some(format!("it needs `import {module}`"))
}

/// Whether a module defines `name`, or lists it among its exports.
fn offers(module: &str, name: &str) -> bool {
    let module = syntax::parse(0, module, &mut Vec::new());
    let listed = module.exports.iter().flatten().filter_map(|item| match item {
        Item::Value(name) => Some(name),
        _ => None,
    });
    let defined = module.bindings.list.iter().flat_map(|binding| binding.names());
    listed.chain(defined).any(|other| &*other.text == name)
}
