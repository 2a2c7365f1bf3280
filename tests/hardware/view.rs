//! `run --trace`, and the page that `view` writes.

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;

use crate::{DIVIDES, Desk, ENDLESS, Ran, SHOUT, SUM, in_repository};

const MARKUP: &str = "-- </script><!-- <script> {{hash}} /*script*/ \"data\":null → 😀\n\
                      wrap before text = before ++ text\n\
                      twice f x = f (f x)\n\
                      main = putStrLn text where text = twice (wrap \"\") \"</script><img src=x>é\"\n";

fn example(name: &str) -> Desk {
    Desk::new(&fs::read_to_string(in_repository(&format!("programs/{name}.fl"))).unwrap())
}

/// The lines of a trace, without its heading.
fn trace(desk: &Desk, flags: &str) -> Vec<String> {
    let ran = desk.run(&format!("redgen run p.fl --trace {flags}"));
    ran.err.lines().skip(1).map(String::from).collect()
}

/// The data in a page.
fn recording(desk: &Desk, flags: &str) -> Value {
    desk.run(&format!("redgen view p.fl {flags}"));
    let page = desk.read("p.html");
    let (_, data) = page.split_once("application/json\">").unwrap();
    serde_json::from_str::<Value>(data.split_once("</script>").unwrap().0).unwrap()["data"].take()
}

/// The number of the first node after `lead`, as `#12`.
fn node_after(line: &str, lead: &str) -> String {
    let (_, rest) = line.split_once(lead).unwrap_or_else(|| panic!("no {lead:?} in {line}"));
    let (_, rest) = rest.split_once('#').unwrap();
    format!("#{}", rest.split(|it: char| !it.is_ascii_digit()).next().unwrap())
}

#[test]
fn fibs_walks_the_spine_and_only_then_adds() {
    let lines = trace(&example("fibs"), "");
    let with = |lines: &[String], words: &str| -> Vec<String> {
        lines.iter().filter(|line| line.contains(words)).cloned().collect()
    };
    let demanded = lines.iter().position(|line| line.contains("orces x, thunk")).unwrap();
    let (walk, demand) = lines.split_at(demanded);

    // Elements 2 to 4, each with a thunk for the rest of the list.
    let cells = with(walk, "in zipWith: Allocates");
    assert_eq!(cells.len(), 3);
    let mut elements = Vec::new();
    for cell in &cells {
        let (rest, element) = (node_after(cell, "Allocates"), node_after(cell, "’ and"));
        assert!(cell.contains(&format!(
            "thunk {rest} for ‘zipWith f xs ys’ and thunk {element} for ‘f x y’, \
             returns {element} : {rest}, and overwrites thunk"
        )));
        elements.push(element);
    }
    assert_eq!(with(walk, " + "), [""; 0]);

    // The element takes an update frame, and each operand a continuation that saves the other.
    let [second, third, fourth] = &elements[..] else { unreachable!() };
    let forces = |name, thunk, saved: &str| {
        format!(
            "Forces {name}, thunk {thunk} for ‘f x y’, under a case continuation that saves \
             {saved}, and pushes an update frame for {thunk}."
        )
    };
    let overwrites = |sum: &str, thunk| {
        let value = sum.rsplit(' ').next().unwrap();
        format!("Computes {sum}, returns {value}, and overwrites thunk {thunk} with it.")
    };
    let expected = [
        format!("pushes an update frame for {fourth}."),
        forces("x1", second, &format!("x2 = {third}")),
        overwrites("0 + 1 = 1", second),
        forces("x2", third, "x1 = 1"),
        format!("thunk {second}, is already evaluated to 1."),
        overwrites("1 + 1 = 2", third),
        overwrites("1 + 2 = 3", fourth),
    ];
    let is_told = |line: &&String| {
        ["update frame", " + ", "already"].iter().any(|words| line.contains(words))
    };
    let done = demand.iter().position(|line| line.contains("= 3,")).unwrap();
    let told: Vec<_> = demand[..=done].iter().filter(is_told).collect();
    assert_eq!(told.len(), expected.len(), "{told:#?}");
    for (line, ending) in told.iter().zip(&expected) {
        assert!(line.ends_with(ending), "{line}\nshould end with {ending}");
    }
}

#[test]
fn a_traced_run_is_the_same_run() {
    for program in ["fibs", "interleave", "iosim", "hello"] {
        let desk = example(program);
        desk.write("stdin", "Ada\n");
        for flags in ["-O0", "-O2", "-O0 --external-heap"] {
            let [plain, traced] = ["", "--trace"].map(|trace| {
                let ran = desk.run(&format!("redgen run p.fl {flags} {trace} --report r.json"));
                (ran.ok(), desk.json("r.json")["cycles"].clone())
            });
            assert_eq!(plain, traced, "{program} {flags}");
        }
    }
}

#[test]
fn a_window_is_a_part_of_the_whole_and_the_page_tells_the_same() {
    let desk = Desk::new(SUM);
    let whole = trace(&desk, "--heap 64 --cycles 3000");
    let window = "--heap 64 --from 1000 --cycles 1000";
    let cycle = |line: &String| line.split_whitespace().next().unwrap().parse::<u64>().unwrap();
    let part: Vec<_> =
        whole.into_iter().filter(|line| (1000..2000).contains(&cycle(line))).collect();
    assert_eq!(trace(&desk, window), part);
    assert!(part.iter().any(|line| line.contains("The collector has freed")));

    let page = recording(&desk, window);
    let steps = page["steps"].as_array().unwrap();
    // The page's run ends with its window, perhaps in the middle of a step.
    assert!(part.len() - steps.len() <= 1 && page["run"]["goesOn"] == true);
    for (step, line) in steps.iter().zip(&part) {
        assert!(line.ends_with(step["sentence"].as_str().unwrap()), "{line}");
    }
}

#[test]
fn no_two_nodes_share_a_cell_and_none_is_used_once_it_is_garbage() {
    for (program, flags) in [("iosim", "--heap 512"), ("jugs", "-O2"), ("repmin", "")] {
        let desk = example(program);
        let page = recording(&desk, &format!("{flags} --cycles 4000"));
        let first = desk.read("p.html");
        let mut taken = BTreeSet::new();
        for stay in page["stays"].as_array().unwrap() {
            let [from, to] = [0, 1].map(|end| stay["steps"][end].as_u64().unwrap());
            assert!((from..to).all(|step| taken.insert((step, stay["cell"].to_string()))));
            let versions = stay["versions"].as_array().unwrap();
            for garbage in versions.iter().filter(|version| version["garbage"] == true) {
                let later = garbage["step"].as_u64().unwrap()..to;
                let steps = later.map(|step| &page["steps"][step as usize]);
                let mut held = steps.flat_map(|step| step["variables"].as_array().unwrap());
                assert!(held.all(|variable| variable[1] != stay["id"]), "{program}: {stay}");
            }
        }
        assert!(taken.len() > 1000);
        recording(&desk, &format!("{flags} --cycles 4000"));
        assert!(desk.read("p.html") == first, "the page of {program} differs from run to run");
    }
}

#[test]
fn faults_input_and_references_are_told() {
    let tells = |program: &str, flags: &str, words: &[&str]| {
        let desk = Desk::new(program);
        desk.write("stdin", "a");
        let text = trace(&desk, flags).join("\n");
        words.iter().for_each(|words| assert!(text.contains(words), "no {words:?} in:\n{text}"));
    };
    tells(DIVIDES, "", &["p.fl:1:11 in share: Stops with a fault: division by zero."]);
    tells("main = let x = x + 1 in x", "", &["already under evaluation", "fault: black hole."]);
    tells("main = error \"no\"", "", &["Stops with a fault: error \"no\"."]);
    tells(ENDLESS, "--max-cycles 99", &["Stops with a fault: cycle limit."]);
    tells(SHOUT, "", &["Reads 'a'", "Prints 'A'", "Reads the end of the input"]);
    tells(
        "f x = x\nmain = f (case [] of [] -> 1; _ -> 2)",
        "",
        &["for ‘(case [] of [] -> 1; _ -> 2)’"],
    );
    tells(
        "main = let x = id 3 in max x x",
        "",
        &["‘main = let x = id 3 in max x x’", "‘x = id 3’"],
    );
    tells("main = let x = id 3 in x * x", "", &["needs ‘id 3’ at once"]);
    tells("first a _ = a\nmain = first 1 id `seq` id `seq` length [id]", "", &["a function"]);
    let counter =
        "import Data.IORef\nmain = newIORef 1 >>= \\r -> writeIORef r 2 >> readIORef r >>= print";
    tells(counter, "", &["from 1 to 2"]);
}

#[test]
fn code_that_is_watched_gets_the_memory_that_it_needs() {
    let each = |n| format!("f{n} x = if x > {n} then f{} (x - 1) else x * {n}\n", n + 1);
    let desk = Desk::new(&((0..1200).map(each).collect::<String>() + "f1200 x = x\nmain = f0 9"));
    desk.run("redgen view p.fl --templates 2048").fails(1, &["code memory"]);
    assert_eq!(desk.run("redgen view p.fl").ok(), "20\n");
}

#[test]
fn view_writes_a_page_for_a_run_that_fails_or_never_ends() {
    let desk = Desk::new(DIVIDES);
    desk.run("redgen view p.fl -o fault.html").fails(3, &["wrote fault.html", "division by zero"]);
    assert!(desk.read("fault.html").contains("Stops with a fault"));
    desk.run("redgen view p.fl --from 99999").fails(2, &["try a smaller --from"]);
    desk.run("redgen view p.fl --cycles 200001").fails(2, &["200000"]);
    desk.run("redgen view p.fl -o p.fl").fails(2, &["overwrite an input"]);
    desk.run("redgen run p.fl --from 5").fails(2, &["--trace"]);
    assert!(!desk.path("p.html").exists());

    desk.write("p.fl", ENDLESS);
    let size = |cycles| desk.run(&format!("redgen view p.fl -o - --cycles {cycles}")).ok();
    let (short, long) = (size(1000), size(10_000));
    assert!(short.starts_with("<!doctype html>") && long.len() < 10 * short.len());
}

#[test]
fn the_page_works_in_a_browser() {
    let desk = example("fibs");
    desk.write("<i>.fl", MARKUP);
    desk.write("long.fl", SUM);
    desk.run("redgen view p.fl -o fibs.html").ok();
    desk.run("redgen view <i>.fl -o markup.html").ok();
    desk.run("redgen view long.fl --heap 256 --cycles 16000").ok();
    let browser =
        ["chromium", "google-chrome"].into_iter().find_map(|name| which::which(name).ok());
    let modules = dirs::home_dir().unwrap().join(".local/share/redgen/tools/node_modules");
    let mut node = desk.command("node");
    node.arg(in_repository("tests/hardware/page.js")).env("NODE_PATH", modules);
    node.arg(browser.expect("scripts/install-tools installs Chromium"));
    println!("{}", Ran::from(node.output().unwrap()).ok());
}
