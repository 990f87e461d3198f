// Spends most of its time in the standard library, on behalf of two functions.
use std::collections::HashMap;

fn count_names() -> usize {
    let mut counts = HashMap::new();
    for id in 0..2_000_000u64 {
        *counts.entry(format!("name-{}", id * 7919 % 5000)).or_insert(0) += 1;
    }
    counts.len()
}

fn median_score() -> u32 {
    let mut scores: Vec<u32> = (0..2_000_000u32).map(|n| n.wrapping_mul(2654435761)).collect();
    scores.sort();
    scores[scores.len() / 2]
}

fn main() {
    println!("{} names, median {}", count_names(), median_score());
}
