//! Compile errors, as a user reads them.

use super::*;

fn report(programs: &[&str]) -> String {
    let each: Vec<_> = programs.iter().map(|program| refusal(&text(program))).collect();
    each.join("\n\n----------\n\n")
}

#[test]
fn syntax() {
    insta::assert_snapshot!(report(&[
        "f x = (x + 1\ng y = [y,, 2]\nh = if True then 1\nmain = 1 +",
        "f x = x\n main = 1",
        "{\nf x = case x of { A -> 1 };\ng = (;\nh = 1\nmain = 1\n}",
        "a = \"open\nb = 'ab'\nc = “d”\nmain = 1 {- open",
        "main = do\n\tx <- getLine",
        "f 1 = 1\nf 1 2 = 2\nmain = 1",
        "a = 1 == 2 == 3\nmain = 2 * -1",
        "a = (* 1 + 2)\nb = (1 + 2 *)\nc = (+ 1 + 2)\nd = (1 : [] ++)\nmain = (`div` -1)",
        "a = [False..True]\nf x:xs = x\ng ((,) a) = a\nmain = 1",
    ]));
}

#[test]
fn unsupported_haskell() {
    insta::assert_snapshot!(report(&[
        "class C a where\n  f :: a\ninstance C Int where\n  f = 1\ndata T = T deriving Functor\n\
         data G where\n  G :: G\nx = 1.5\ny = (, 1)\nz C {..} = 1\nw (f -> 1) = read @Int",
        "main = (1 / 2, toEnum 1, maxBound :: Char, [minBound ..], [minBound .. 'c'])",
        "main = guard (7 % 2 != 0)",
        "data T = A deriving Bounded\nmain = maxBound",
        "import Data.Ord (Down (Dawn))\ndata Pos = Pos Int Int deriving Ix\nmain = 1",
    ]));
}

#[test]
fn names() {
    insta::assert_snapshot!(report(&[
        "",
        "main x = 1",
        "unused total = totl + lenght []\nmain = sort (M.map 1)",
        "f 1 = 1\ng x x = let { a = 1; a = 2 } in a\nf 2 = 3\nmain = f 1",
        "import Control.Concurrent\nimport Data.Lsit\nmain = 1",
        "main = (delete, mapMaybe, listArray, along)",
        "import Data.List (srot, mergeSort)\nmain = 1",
    ]));
}

#[test]
fn constructors_and_literals() {
    insta::assert_snapshot!(report(&[
        "data Shape = Dot | Circle Int\nf Dot = 1\nf (Circel r) = r\ng (Circle a b) = Dot a\nmain = 1",
        "f (Just x) = x\nf [] = 0\ng Just = 1\nh (Pair a b) = Pair a b a\nmain = 1",
        "data P = P { name :: String, age :: !Int }\na = P { nmae = \"\" }\nb = P { name = \"\" }\n\
         main = a { age = 1, age = 2 }",
        "data Tree = Leaf | Node Tree Tree\nsize Lef = 0\nmain = size (Nod Leaf Leaf)",
        "main = (2147483648, -2147483649, 1 2)",
    ]));
}

#[test]
fn a_flood_of_errors_is_cut_short() {
    let program: String = (0..100).map(|n| format!("f{n} = missing{n}\n")).collect();
    let errors = refusal(&text(&(program + "main = 1")));
    assert_eq!(errors.matches("error:").count(), 20);
    assert!(errors.ends_with("and 80 more"));
}

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..proptest::test_runner::Config::with_cases(400)
    })]

    #[test]
    fn a_damaged_program_gives_errors_or_sound_core(
        program in proptest::sample::select(&[
            include_str!("haskell/syntax.fl"),
            include_str!("haskell/patterns.fl"),
            include_str!("haskell/data.fl"),
        ]),
        from: proptest::sample::Index,
        to: proptest::sample::Index,
    ) {
        let mut words: Vec<_> = program.split(' ').collect();
        let copied = *from.get(&words);
        *to.get_mut(&mut words) = copied;
        match redgen::lower::program(&text(&words.join(" ")), &Config::default()) {
            Ok(core) => core.verify().unwrap(),
            Err(errors) => assert!(errors.to_string().starts_with("test.fl:")),
        }
    }
}
