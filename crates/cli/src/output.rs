//! Results go to standard output, and progress to standard error.

use std::io::Write;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};

/// Like `println!`, but a closed pipe is an error, not a panic.
pub fn print(text: impl std::fmt::Display) -> Result<()> {
    Ok(writeln!(std::io::stdout(), "{text}")?)
}

/// Counts `total` things. It is drawn only on a terminal.
pub fn progress(label: &'static str, total: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}, {eta} left");
    ProgressBar::new(total as u64).with_style(style.expect("the template is valid")).with_message(label)
}
