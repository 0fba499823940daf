//! Measures the graphs against FACTUAL's and DiscoSG's.
//!
//!     cargo run --release -p doubletake-concepts --example agreement -- DATA [--misses]
//!
//! DATA holds `factual/{train,dev}.csv` and `discosg/human_anno_train_300.json`.
//! `--misses` prints the training captions whose graph differs, and measures nothing else.

use std::collections::BTreeSet;
use std::error::Error;
use std::path::PathBuf;

use doubletake_concepts::lexicon::{Part, lemma};
use doubletake_concepts::{Tuples, graph};
use serde::Deserialize;

#[derive(Deserialize)]
struct Case {
    caption: String,
    scene_graph: String,
}

/// Objects, attributes and relations as tuples of one, two and three strings.
type TupleSet = BTreeSet<Vec<String>>;

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let data = PathBuf::from(arguments.next().ok_or("usage: agreement DATA [--misses]")?);
    let factual = |split: &str| -> Result<Vec<Case>, csv::Error> {
        csv::Reader::from_path(data.join(format!("factual/{split}.csv")))?
            .deserialize()
            .collect()
    };
    let train = factual("train")?;
    if arguments.next().is_some_and(|flag| flag == "--misses") {
        train.iter().for_each(print_difference);
        report("FACTUAL train", &train);
        return Ok(());
    }
    report("FACTUAL train", &train);
    report("FACTUAL dev", &factual("dev")?);
    let discosg = std::fs::read(data.join("discosg/human_anno_train_300.json"))?;
    report("DiscoSG", &serde_json::from_slice::<Vec<Case>>(&discosg)?);
    Ok(())
}

fn ours(case: &Case) -> TupleSet {
    let Tuples {
        objects,
        attributes,
        relations,
    } = graph(&case.caption).tuples();
    let objects = objects.into_iter().map(|object| vec![object]);
    objects
        .chain(attributes.into_iter().map(Vec::from))
        .chain(relations.into_iter().map(Vec::from))
        .collect()
}

/// Reads "( dog , is , brown ) , ( dog , on , sofa )". As in SPICE, each object is a tuple too.
fn theirs(case: &Case) -> TupleSet {
    let mut tuples = TupleSet::new();
    for body in case
        .scene_graph
        .split('(')
        .filter_map(|rest| rest.split_once(')'))
    {
        let mut fields: Vec<_> = body
            .0
            .split(',')
            .map(|field| field.trim().to_lowercase())
            .collect();
        tuples.insert(vec![fields[0].clone()]);
        if fields.len() == 3 && fields[1] == "is" {
            fields.remove(1);
        } else if fields.len() == 3 {
            tuples.insert(vec![fields[2].clone()]);
        }
        tuples.insert(fields);
    }
    tuples
}

fn with_lemmas(tuples: TupleSet) -> TupleSet {
    let plain = |mut tuple: Vec<String>| {
        for noun in tuple.iter_mut().step_by(2) {
            *noun = lemma(noun, Part::Noun);
        }
        tuple
    };
    tuples.into_iter().map(plain).collect()
}

/// `None` if neither side has a tuple.
fn f1(ours: &TupleSet, theirs: &TupleSet) -> Option<f64> {
    let total = ours.len() + theirs.len();
    (total > 0).then(|| 200.0 * ours.intersection(theirs).count() as f64 / total as f64)
}

fn report(name: &str, cases: &[Case]) {
    let pairs: Vec<_> = cases
        .iter()
        .map(|case| (ours(case), theirs(case)))
        .collect();
    let mean = |view: &dyn Fn(TupleSet) -> TupleSet| {
        let scores: Vec<_> = pairs
            .iter()
            .filter_map(|(a, b)| f1(&view(a.clone()), &view(b.clone())))
            .collect();
        scores.iter().sum::<f64>() / scores.len() as f64
    };
    let of_length = |length| {
        mean(&|tuples| {
            tuples
                .into_iter()
                .filter(|tuple| tuple.len() == length)
                .collect()
        })
    };
    let identical = pairs.iter().filter(|(a, b)| a == b).count();
    println!(
        "{name}, {} texts: F1 {:.1} on exact strings (objects {:.1}, attributes {:.1}, relations {:.1}), {:.1} on lemmas; {:.1}% identical",
        cases.len(),
        mean(&|tuples| tuples),
        of_length(1),
        of_length(2),
        of_length(3),
        mean(&with_lemmas),
        100.0 * identical as f64 / cases.len() as f64,
    );
}

fn print_difference(case: &Case) {
    let (ours, theirs) = (ours(case), theirs(case));
    let only = |a: &TupleSet, b| {
        a.difference(b)
            .map(|tuple| tuple.join(","))
            .collect::<Vec<_>>()
            .join("; ")
    };
    if ours != theirs {
        println!(
            "{}\t+ {}\t- {}",
            case.caption.trim(),
            only(&ours, &theirs),
            only(&theirs, &ours)
        );
    }
}
