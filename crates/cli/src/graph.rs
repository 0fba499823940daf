//! `doubletake graph`

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;

use anyhow::{Context, Result};
use concepts::Tuples;

use crate::output::print;

/// Print the objects, attributes and relations of texts, a line each. Needs no model.
#[derive(clap::Args)]
pub struct Args {
    /// English text in UTF-8, a text a line; `-` reads standard input.
    file: PathBuf,
}

pub fn run(args: Args, as_json: bool) -> Result<()> {
    let name = args.file.display();
    let input: Box<dyn BufRead> = if args.file.as_os_str() == "-" {
        Box::new(std::io::stdin().lock())
    } else {
        let file = File::open(&args.file).with_context(|| format!("cannot read {name}"))?;
        Box::new(BufReader::new(file))
    };
    // An empty line gets an empty graph, so that the lines of input and output correspond.
    for (number, line) in (1..).zip(input.lines()) {
        let text = line.with_context(|| format!("cannot read line {number} of {name}"))?;
        let tuples = concepts::graph(&text).tuples();
        if as_json {
            print(serde_json::to_string(&tuples)?)?;
        } else {
            print(in_brackets(&tuples))?;
        }
    }
    Ok(())
}

/// "(dog) (sofa) (dog, brown) (dog, on, sofa)"
fn in_brackets(tuples: &Tuples) -> String {
    let objects = tuples.objects.iter().cloned();
    let attributes = tuples.attributes.iter().map(|tuple| tuple.join(", "));
    let relations = tuples.relations.iter().map(|tuple| tuple.join(", "));
    let all = objects.chain(attributes).chain(relations);
    let bracketed: Vec<_> = all.map(|tuple| format!("({tuple})")).collect();
    bracketed.join(" ")
}
