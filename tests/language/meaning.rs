//! What F-lite adds to Haskell, its faults, and its use of space.

use redgen::machine::Overflow;

use super::*;

#[track_caller]
fn faults(program: &str, kind: FaultKind, function: &str) -> String {
    let runs = LEVELS.map(|level| run(&text(program), &Config::default(), level, &[]));
    for run in &runs {
        assert_eq!(run.fault, Some((kind, function.into())), "{program}");
        assert_eq!(run.message, runs[0].message);
    }
    runs[0].message.clone()
}

fn definitions(program: &str) -> Vec<String> {
    let lowered = redgen::lower::program(&text(program), &Config::default()).unwrap();
    lowered.definitions.into_iter().map(|definition| definition.name).collect()
}

#[test]
fn a_character_is_a_number_that_show_still_knows() {
    prints("main = 'A'", "65");
    prints("main = ('A', 'A' + 1, 'a' == 97, \"a\" < [98], succ 'a')", "('A',66,True,True,'b')");
    prints("import Data.Char\nmain = [ord 'a', fromEnum 'b']", "[97,98]");
    prints("f 97 = 1\nf 'b' = 2\nmain = map f ['a', 98]", "[1,2]");
}

#[test]
fn undeclared_constructors_are_ordered_as_they_first_appear() {
    prints(
        "main = (B < A, A < C, C < B, f A + g B)\nf A = 1\ng B = 1\ng C = 2",
        "(True,True,False,2)",
    );
    prints("main = map (Point 1) [2] ++ [Point 3 (-4)]", "[Point 1 2,Point 3 (-4)]");
    prints("main = map x (map Box [1, 2])\nx (Box n) = n", "[1,2]");
}

#[test]
fn a_name_like_a_declared_one_is_new_if_it_is_used_twice_or_has_other_fields() {
    prints("data T = Add\nf And = 1\nmain = (f And, Odd 1, Add)", "(1,Odd 1,Add)");
}

#[test]
fn a_form_feed_starts_a_line() {
    prints("x = 1\n\x0cmain = x + 1__0", "11");
}

#[test]
fn a_fraction_is_not_taken_for_a_composition() {
    assert!(refusal(&text("main = 1_000.5")).contains("floating-point"));
}

#[test]
fn left_and_right_can_be_directions() {
    prints("turn Left = Right\nturn Right = Up\nmain = map turn [Left, Right]", "[Right,Up]");
}

#[test]
fn a_comprehension_counts_to_the_last_integer() {
    prints("main = [n - maxBound | n <- [maxBound - 1 .. maxBound]]", "[-1,0]");
    let wide_steps =
        "[[-maxBound, 1 .. maxBound], [-1, maxBound .. maxBound], [1, -maxBound .. minBound]]";
    prints(&format!("main = map length {wide_steps}"), "[2,2,2]");
    prints(
        "main = [(a, b) | a <- [1 .. 3], b <- [a + 1 .. 3]] ++ [(0, 0) | 2 <- [1 .. 4]]",
        "[(1,2),(1,3),(2,3),(0,0)]",
    );
}

#[test]
fn a_catch_all_takes_any_undeclared_constructor() {
    prints("f Up = 1\nf Down = 2\nf _ = 3\nmain = map f [Up, Down, Across 1]", "[1,2,3]");
}

#[test]
fn nil_can_be_the_leaf_of_an_undeclared_tree() {
    let program = "size Nil = 0\nsize (Node l r) = size l + 1 + size r\n\
                   leaf Nil = True\nleaf _ = False\n\
                   main = (size (Node Nil (Node Nil Nil)), leaf (Node Nil Nil), leaf Nil)";
    prints(program, "(2,False,True)");
}

#[test]
fn a_type_of_the_prelude_can_be_declared_again() {
    prints("data L a = Cons a (L a) | Nil\nmain = map negate (Cons 1 Nil)", "[-1]");
    prints("data Maybe a = Nothing | Just a\nmain = lookup 1 [(1, 2)] == Just 2", "True");
    prints("data Bool = False | True\nmain = if True then 1 < 2 else False", "True");
    prints("data T = Nil | Cons Int Int\nmain = (Nil, Cons 1 2, [1])", "(Nil,Cons 1 2,[1])");
}

#[test]
fn shadowing_changes_neither_the_prelude_nor_the_sugar() {
    let program = "xs ++ ys = []\nenumFromTo a b = []\nconcatMap f xs = []\nseq a b = 0\nshow x = 0\n\
                   negate x = x\nf !x = - x\nmain = (concat [[1], [2]], [f n | n <- [1 .. f (-2)]], [1] ++ [2])";
    prints(program, "([1,2],[-1,-2],[])");
    prints("f $ x = 1\nmain = negate $ 2", "1");
}

#[test]
fn do_uses_the_bind_in_scope() {
    prints("xs >>= f = concatMap f xs\nmain = do { x <- [1, 2]; \"ab\"; [x] }", "[1,1,2,2]");
    prints("import qualified Prelude as P\nmain = P.do { P.putStr \"a\"; P.print 1 }", "a1");
}

#[test]
fn what_a_program_emits_comes_before_its_value() {
    prints("main = (1, emit 'λ' 2, emitInt (-3) 4)", "λ-3(1,2,4)");
    prints("import Debug.Trace\nmain = [trace \"a\" 1, traceShowId 2]", "a\n2\n[1,2]");
}

#[test]
fn input_is_utf8_and_ends() {
    let echo =
        text("main = do { c <- getChar; line <- getLine; print (c, line); interact reverse }");
    check(&echo, &Config::default(), "éa→\n𝄞b", "('\\233',\"a\\8594\")\nb𝄞");
    check(&text("main = ld32 0 0 (\\c -> c)"), &Config::default(), "", "-1\n");
    assert_eq!(faults("main = getLine", FaultKind::Error, "getLine"), "end of input");
    let garbled = run(&text("main = getChar"), &Config::default(), 2, b"\xc3(");
    assert_eq!(garbled.message, "input is not UTF-8");
}

#[test]
fn the_library_works_at_every_width() {
    let program = text(
        "import Data.Bits\nmain = do\n  putStrLn \"é→\"\n  \
         print (minBound, maxBound, popCount (-1), rotate 1 (-1) == minBound, read (show minBound) == minBound)\n  \
         print (take 2 ['a' ..], [maxBound - 1 .. maxBound] == [maxBound - 1, maxBound])",
    );
    for int_width in [16, 17, 32, 47, 64] {
        let least = i64::MIN >> (64 - int_width);
        let expected = format!("é→\n({least},{},{int_width},True,True)\n(\"ab\",True)\n", !least);
        check(&program, &Config { int_width, ..Config::default() }, "", &expected);
    }
}

#[test]
fn a_literal_wraps_when_overflow_does() {
    let config = Config { overflow: Overflow::Wrap, ..Config::default() };
    check(&text("main = [0xFFFFFFFF, 4294967298]"), &config, "", "[-1,2]\n");
}

#[test]
fn a_failed_match_names_the_function_as_written() {
    faults("f n = g n where g 0 = 1\nmain = f 1", FaultKind::FailedMatch, "f");
    faults("f n | n > 0 = 1\nmain = f 0", FaultKind::FailedMatch, "f");
    faults("main = let (a, Just b) = (1, Nothing) in a", FaultKind::FailedMatch, "main");
    faults("main = let !(Just a) = Nothing in 1", FaultKind::FailedMatch, "main");
    faults("data T = A { x :: Int } | B\nmain = x B", FaultKind::FailedMatch, "x");
    faults("main = head []", FaultKind::FailedMatch, "head");
}

#[test]
fn error_names_its_caller_and_gives_its_message() {
    let program = "f n = error (\"no é \" ++ show n)\nmain = f 3 + 1";
    assert_eq!(faults(program, FaultKind::Error, "f"), "no é 3");
    faults("data T = T !Int\nmain = T undefined `seq` 1", FaultKind::Error, "main");
    faults("newtype N = N Int\nmain = N undefined `seq` 1", FaultKind::Error, "main");
    let missing =
        faults("data T = T { a, b :: Int }\nmain = b T { a = 1 }", FaultKind::Error, "main");
    assert_eq!(missing, "missing field b");
}

#[test]
fn an_ill_typed_program_gives_no_number() {
    let programs = [
        "1 + True",
        "if 1 then 2 else 3",
        "case Just 1 of { [] -> 1; _ -> 2 }",
        "id == id",
        "id",
        "Just 1 == [1]",
        "1 < Nothing",
        "(1, 2) == (1, 2, 3)",
        "[id] == [id]",
        "[1] == [[1]]",
        "True == Nothing",
        "Undeclared == Just 1",
        "[print 1]",
        "print 1 >> 2",
        "succ (Just 1)",
    ];
    for (program, level) in programs.into_iter().flat_map(|it| LEVELS.map(|level| (it, level))) {
        let run = run(&text(&format!("main = {program}")), &Config::default(), level, &[]);
        assert_eq!(
            run.fault.map(|fault| fault.0),
            Some(FaultKind::TypeError),
            "{program} at -O{level}"
        );
    }
}

#[test]
fn printing_and_comparing_take_neither_heap_nor_stack() {
    let small = Config { heap: 1024, stack: 320, ..Config::default() };
    let numbers: Vec<_> = (1..=3000).map(|n| n.to_string()).collect();
    let list = numbers.join(",");
    check(&text("main = ([1 .. 3000], 0)"), &small, "", &format!("([{list}],0)\n"));
    check(&text("main = replicate 5000 'x'"), &small, "", &format!("\"{}\"\n", "x".repeat(5000)));
    check(&text("main = mapM_ print [1 .. 3000]"), &small, "", &(numbers.join("\n") + "\n"));
    check(&text("main = [1 .. 3000] < [1 .. 3001]"), &small, "", "True\n");
    let peano = "count 0 = Z\ncount n = S (count (n - 1))\nmain = count 3000 == count 3001";
    check(&text(peano), &small, "", "False\n");
    let line = "x".repeat(5000) + "\n";
    check(&text("main = interact (unlines . lines)"), &small, &line, &line);
}

#[test]
fn what_main_cannot_reach_is_left_out() {
    let has = |program, name: &str| definitions(program).iter().any(|it| it == name);
    assert!(!has("unused = map\nmain = 1", "map"));
    for plain in
        ["main = sum [1]", "main = foldr (+) 0 [1]", "main = emit 'a' 1", "main = putStr \"\""]
    {
        assert!(!has(plain, "showsPrec"), "{plain}");
    }
    prints("main = foldr (\\x _ -> Just x) 0 [1]", "Just 1");
    prints("pick a b n = if n == 0 then a else pick b a (n - 1)\nmain = pick 1 [2] 3", "[2]");
}
