//! Times the parser on the texts of standard input, a text a line.
//!
//!     cargo run --release -p doubletake-concepts --example speed < texts.txt

use std::hint::black_box;
use std::time::Instant;

use doubletake_concepts::{graph, phrases, sentences};

fn main() -> std::io::Result<()> {
    let input = std::io::read_to_string(std::io::stdin())?;
    let start = Instant::now();
    black_box(graph("A man in a hat rides two horses."));
    println!("First call: {:.1?}", start.elapsed());

    let all: Vec<_> = sentences(&input)
        .into_iter()
        .map(|span| &input[span])
        .collect();
    let start = Instant::now();
    for sentence in &all {
        black_box(phrases(sentence));
    }
    println!(
        "Phrases: {:.0?} a sentence",
        start.elapsed().div_f64(all.len().max(1) as f64)
    );

    let start = Instant::now();
    for text in input.lines() {
        black_box(graph(text));
    }
    let words = input.split_whitespace().count().max(1);
    println!(
        "Graph: {:.2?} for 200 words",
        start.elapsed().mul_f64(200.0 / words as f64)
    );

    let lags: Vec<_> = all.iter().flat_map(|sentence| lags(sentence)).collect();
    let mean = lags.iter().sum::<usize>() as f64 / lags.len().max(1) as f64;
    println!("A checkable phrase closes {mean:.2} words or marks after its end");
    Ok(())
}

/// Feeds a sentence a word or a mark at a time, as a language model writes it.
fn lags(sentence: &str) -> Vec<usize> {
    let starts = sentence
        .match_indices(|c: char| !c.is_alphanumeric())
        .map(|(at, _)| at);
    let cuts: Vec<_> = starts.chain([sentence.len()]).collect();
    let checkable = phrases(sentence)
        .into_iter()
        .filter(|phrase| phrase.checkable && phrase.closed);
    checkable
        .filter_map(|phrase| {
            let mut later = cuts.iter().filter(|&&cut| cut >= phrase.span.end);
            later.position(|&cut| phrases(&sentence[..cut]).contains(&phrase))
        })
        .collect()
}
