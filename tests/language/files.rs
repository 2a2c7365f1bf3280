//! Source files as editors save them, and programs of several modules.

use std::fs;

use tempfile::TempDir;

use super::*;

/// Writes the files into a folder with a space in its name, and reads the first.
fn project(files: &[(&str, &str)]) -> (TempDir, Source) {
    let folder = TempDir::with_prefix("my project").unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let main = Source::from_path(folder.path().join(files[0].0)).unwrap();
    (folder, main)
}

#[test]
fn how_a_file_is_saved_does_not_matter() {
    let clean =
        "-- größe → size\nmain = do\n        putStr \"é\"\n        print x\n  where x = 1\n";
    let variants = [
        clean.to_owned(),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace("        print", "\tprint"),
        clean.replace("x = 1", "x\u{a0}=\u{a0}1"),
        clean.trim_end().to_owned(),
        format!("\u{feff}{clean}"),
        format!("#!/usr/bin/env redgen\n{clean}"),
    ];
    for variant in variants {
        check(&project(&[("a file.fl", &variant)]).1, &Config::default(), "", "é1\n");
    }
}

#[test]
fn bytes_that_are_not_utf8_are_placed() {
    let error = Source::from_reader("old.fl", &b"main = 1\n-- caf\xe9"[..]).unwrap_err();
    assert!(error.to_string().starts_with("old.fl:2:7: this is not UTF-8"), "{error}");
}

const STACK: (&str, &str) = (
    "Data/Stack.fl",
    "module Data.Stack (Stack (..), (<:), null) where\ninfixr 5 <:\n\
     data Stack = Bottom | Push { top :: Int, below :: Stack }\n\
     x <: s = Push (secret x) s\nsecret = (* 2)\nnull s = \"mine\"",
);

#[test]
fn modules_are_found_beside_the_main_file() {
    let main = "import Data.Stack\nimport qualified Other as O\nimport Other hiding (null)\n\
                main = (top (below (1 <: 2 <: Bottom)), null 0, O.null, Prelude.null [], three)";
    let other = "import Data.Stack (Stack (Push, top))\nnull = 0\nthree = top (Push 3 undefined)";
    let (_folder, source) = project(&[("Main.fl", main), STACK, ("Other.hs", other)]);
    check(&source, &Config::default(), "", "(4,\"mine\",0,True,3)\n");
}

#[test]
fn errors_between_modules_name_the_right_file() {
    let cases = [
        ("import Data.Stack\nmain = secret 1", "", "Main.fl:2:8: error: `secret` is not defined"),
        ("import A\nmain = 1", "import Main", "A.fl:1:8: error: `Main` imports itself"),
        ("import A\nmain = 1", "\nf = g", "A.fl:2:5: error: `g` is not defined"),
        (
            "import A\nimport Data.Stack\nmain = null",
            "null = 1",
            "Main.fl:3:8: error: `null` could be",
        ),
    ];
    for (main, a, expected) in cases {
        let errors = refusal(&project(&[("Main.fl", main), ("A.fl", a), STACK]).1);
        assert!(errors.contains(expected), "{errors}");
    }
}
