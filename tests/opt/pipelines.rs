//! Random programs that chain recursive producers and consumers, which is what the specialiser,
//! strictness analysis and unboxing work on. Some print, or fault, from within their thunks.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

const LIBRARY: &str = "
data Tree = Tip | Node Tree Int Tree
upTo a b = if a > b then [] else a : upTo (a + 1) b
noisy n = if n <= 0 then emit '.' [] else emit ':' (emitInt n n : noisy (n - 1))
total acc [] = acc
total acc (x : xs) = total (acc + x) xs
add x Tip = Node Tip x Tip
add x (Node l y r) = if x < y then Node (add x l) y r else Node l y (add x r)
flat Tip = []
flat (Node l x r) = flat l ++ x : flat r
mix (x : xs) (y : ys) = if x <= y then x : mix xs (y : ys) else y : mix (x : xs) ys
mix xs ys = xs ++ ys
rising (x : y : rest) = x <= y && rising (y : rest)
rising _ = True
spin (n, acc) = if n <= 0 then acc else spin (n - 1, acc + n)
table [] = []
table (x : xs) = (x `mod` 3, x) : table xs
find k d [] = d
find k d ((j, v) : rest) = if j == k then v else find k d rest
choose c a b = if c then a else b
walk [] k = k 0
walk (x : xs) k = walk xs (\\s -> k (s + x))
staged n = let m = n * 3 in \\y -> m + y
";

/// Capitals are holes: `I` an integer, `B` a truth value and `L` a list. Between braces there is
/// one more integer in scope, `#`, and between angle quotes one more list.
#[rustfmt::skip]
const INTEGERS: &[&str] = &[
    "I + I", "I - I", "I `mod` 4", "I `quot` 2", "total I L", "length L", "sum L", "head (L ++ [I])",
    "if B then I else I", "choose B I I", "foldr {\\# r -> I - r} I L", "foldl {\\a # -> a + I} I L",
    "spin (I `mod` 5, I)", "find I I (table L)", "find I I (zip L L)", "walk L {\\# -> I}", "staged I I",
    "{\\# -> I} I", "«\\# -> I + I» L", "I `seq` I", "maximum (I : L)", "fst (I, I)",
];
#[rustfmt::skip]
const TRUTHS: &[&str] = &[
    "I < I", "I == I", "B && B", "B || B", "null L", "rising L", "elem I L", "all {\\# -> B} L", "L == L",
    "L < L", "(I, L) <= (I, L)", "table L /= table L",
];
#[rustfmt::skip]
const LISTS: &[&str] = &[
    "map {\\# -> I} L", "filter {\\# -> B} L", "L ++ L", "concatMap {\\# -> take 2 L} L", "take I L",
    "drop 1 L", "zipWith (+) L L", "takeWhile {\\# -> B} L", "I : L", "[I, I]", "reverse L", "mix L L",
    "flat (foldr add Tip L)", "take 4 (iterate {\\# -> I} I)", "if B then L else L", "«\\# -> L» L",
    "map snd (table L)", "scanl (+) I L", "fst (span {\\# -> B} L)",
];
const EFFECTS: [&[&str]; 3] =
    [&["emit 'i' I", "emitInt I I"], &["emit 'b' B"], &["emit 'l' L", "noisy 3"]];
const FAULTS: &[&str] = &["I `div` I", "head L", "if B then error \"no\" else I", "I * 1000000000"];

struct Maker {
    rng: TestRng,
    /// Of a hundred expressions, how many print.
    noise: usize,
    /// The variables in scope, with the holes that they can fill.
    scope: Vec<char>,
}

pub fn program(seed: u64) -> String {
    let rng = TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4));
    let mut maker = Maker { rng, noise: [0, 4, 15][seed as usize / 3 % 3], scope: vec!['I'] };
    let body = maker.fill("emitInt I (emit ' ' (total 0 L + I))", 4);
    format!("{LIBRARY}f v0 = {body}\nmain = total 0 (map f (upTo 0 2))\n")
}

impl Maker {
    fn below(&mut self, limit: usize) -> usize {
        self.rng.next_u32() as usize % limit
    }

    fn hole(&mut self, kind: char, depth: usize) -> String {
        let index = "IBL".find(kind).expect("it is a hole");
        let chance = self.below(100);
        let shapes = match (depth, kind) {
            (0, _) => {
                let named: Vec<_> =
                    (0..self.scope.len()).filter(|&it| self.scope[it] == kind).collect();
                if chance < 70 && !named.is_empty() {
                    return format!("v{}", named[self.below(named.len())]);
                }
                [
                    &["0", "1", "3", "-2"][..],
                    &["I < 2", "even I"],
                    &["upTo 1 4", "upTo v0 3", "[3, 1, 2]", "[]"],
                ][index]
            }
            _ if chance < self.noise => EFFECTS[index],
            (_, 'I') if chance >= 97 => FAULTS,
            _ => [INTEGERS, TRUTHS, LISTS][index],
        };
        let shape = shapes[self.below(shapes.len())];
        let less = 1 + self.below(4) / 3;
        format!("({})", self.fill(shape, depth.saturating_sub(less)))
    }

    fn fill(&mut self, shape: &str, depth: usize) -> String {
        let mut text = String::new();
        let mut previous = ' ';
        for letter in shape.chars() {
            match letter {
                '{' | '«' => {
                    self.scope.push(if letter == '{' { 'I' } else { 'L' });
                    text.push('(');
                }
                '}' | '»' => {
                    self.scope.pop();
                    text.push(')');
                }
                '#' => text += &format!("v{}", self.scope.len() - 1),
                'I' | 'B' | 'L' if !previous.is_alphabetic() => text += &self.hole(letter, depth),
                _ => text.push(letter),
            }
            previous = letter;
        }
        text
    }
}
