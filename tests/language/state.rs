//! Mutable references. `programs` and `haskell` have the examples whose output GHC confirms.

use super::*;

const IMPORTS: &str = "import Control.Monad\nimport Control.Monad.ST\nimport Data.STRef\n";
const TINY_HEAP: u32 = 64;

fn with_imports(program: &str) -> Source {
    text(&format!("{IMPORTS}{program}"))
}

#[test]
fn old_contents_survive_a_write_in_the_middle_of_a_collection() {
    let source = text(include_str!("haskell/churn.fl"));
    // Each size of heap meets the writes at other moments.
    for heap in (TINY_HEAP..).step_by(8).take(4) {
        for level in LEVELS {
            let config = Config { heap, ..Config::default() };
            let image = compile(&source, &config, &Options::at_level(level)).unwrap();
            let mut simulator = Simulator::new(&image).checked();
            let mut bench = Bench::new(std::io::empty(), Vec::new());
            assert_eq!(simulator.run(&mut bench, MAX_CYCLES), Outcome::Done, "{heap}, -O{level}");
            assert_eq!(bench.output, include_bytes!("haskell/churn.out"));
            assert!(simulator.stats().collections > 50, "{:?}", simulator.stats());
        }
    }
}

#[test]
fn loops_take_constant_space_and_few_cycles() {
    let loops = [
        ("forM_ [1 .. 10000] (\\n -> modifySTRef' r (+ n))", 2),
        (
            "let go n = when (n <= 10000) (readSTRef r >>= \\x -> (writeSTRef r $! x + n) >> go (n + 1)) in go 1",
            4,
        ),
    ];
    let config = Config { heap: TINY_HEAP, stack: 80, ..Config::default() };
    for (body, cycles) in loops {
        let source =
            with_imports(&format!("main = runST (newSTRef 0 >>= \\r -> ({body}) >> readSTRef r)"));
        check(&source, &config, "", "50005000\n");
        assert!(run(&source, &config, 2, &[]).stats.cycles < cycles * 10_000 + 1000, "{body}");
    }
}

#[test]
fn a_reference_keeps_its_identity_through_thunks_and_selections() {
    let source = with_imports(
        "through n r = if n == 0 then r else let (_, same) = (n, through (n - 1) r) in same\n\
         main = runST $ do\n  r <- newSTRef 1\n  let { a = through 2 r; b = through 3 a }\n  \
         writeSTRef a 2 >> modifySTRef b (+ 10)\n  mapM readSTRef [r, a, b]",
    );
    check(&source, &Config::default(), "", "[12,12,12]\n");
}

#[track_caller]
fn faults(source: &Source, kind: FaultKind, message: &str) {
    for level in LEVELS {
        let run = run(source, &Config::default(), level, &[]);
        assert_eq!((run.fault.map(|it| it.0), &*run.message), (Some(kind), message), "-O{level}");
    }
}

#[test]
fn misuse_is_a_fault() {
    for action in ["readSTRef 1", "writeSTRef (Just [1]) 2", "newSTRef 1", "newSTRef 1 >>= id"] {
        faults(&with_imports(&format!("main = runST ({action})")), FaultKind::TypeError, "");
    }
    faults(&with_imports("main = runST (fixST (return $!))"), FaultKind::BlackHole, "");
}

#[test]
fn a_simulated_action_that_looks_at_its_own_result_too_early_fails() {
    let simulator = include_str!("../../programs/iosim.fl");
    let early = simulator.replacen("    sleep 4\n", "    sleep (head times)\n", 1);
    faults(&text(&early), FaultKind::Error, "NonTermination");
}
