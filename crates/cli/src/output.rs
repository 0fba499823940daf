//! Results go to standard output, and progress to standard error.

use std::io::Write;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use score::bootstrap::Interval;
use serde_json::{Value, json};
use train::statistics::Finding;

/// Like `println!`, but a closed pipe is an error, not a panic.
pub fn print(text: impl std::fmt::Display) -> Result<()> {
    Ok(writeln!(std::io::stdout(), "{text}")?)
}

/// Counts `total` things. It is drawn only on a terminal.
pub fn progress(label: &'static str, total: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}, {eta} left");
    ProgressBar::new(total as u64)
        .with_style(style.expect("the template is valid"))
        .with_message(label)
}

/// One bar for a job of several stages, each told as its name, how much is done, and its size.
pub fn stages() -> impl Fn(&'static str, usize, usize) {
    let bar = progress("", 0);
    move |stage, done, total| {
        if bar.message() != stage {
            bar.reset();
            bar.set_length(total as u64);
            bar.set_message(stage);
        }
        bar.set_position(done as u64);
        // A log file gets a line for each tenth.
        if bar.is_hidden() && done * 10 / total != done.saturating_sub(1) * 10 / total {
            eprintln!("{stage}: {done} of {total}");
        }
        if done == total {
            bar.finish_and_clear();
        }
    }
}

/// A line for each finding. As JSON they come with the `answers` that they count.
pub fn print_findings(findings: &[Finding], answers: Option<Value>, as_json: bool) -> Result<()> {
    let mut items = Vec::new();
    for Finding {
        name,
        cases,
        interval,
    } in findings
    {
        let Interval { value, low, high } = interval;
        match as_json {
            true => items.push(
                json!({ "name": name, "cases": cases, "value": value, "low": low, "high": high }),
            ),
            false => print(format!(
                "{value:.3}  ({low:.3} to {high:.3}, {cases:>4} cases)  {name}"
            ))?,
        }
    }
    match answers {
        _ if !as_json => Ok(()),
        Some(answers) => print(json!({ "items": items, "answers": answers })),
        None => print(json!({ "items": items })),
    }
}
