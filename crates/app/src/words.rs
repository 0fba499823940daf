//! How the page writes numbers, tokens and messages.

/// "1 phrase", "2 phrases".
pub fn count(number: usize, noun: &str) -> String {
    let ending = if number == 1 { "" } else { "s" };
    format!("{number} {noun}{ending}")
}

/// A share from 0 to 1, as "12.5%".
pub fn percent(share: f64, decimals: usize) -> String {
    format!("{:.decimals$}%", 100.0 * share)
}

/// A token's probability, which is never shown as none.
pub fn chance(probability: f32) -> String {
    match probability < 0.0005 {
        true => "<0.1%".to_owned(),
        false => percent(probability.into(), 1),
    }
}

/// A share from 0 to 1, out of 100.
pub fn points(share: f64) -> String {
    format!("{:.0}", 100.0 * share)
}

/// At most three decimals, and no trailing zeros.
pub fn short(value: f64) -> String {
    ((value * 1000.0).round() / 1000.0).to_string()
}

pub fn megabytes(bytes: u64) -> String {
    format!("{:.0} MB", bytes as f64 / 1e6)
}

/// A line break is a token like any other, so it gets a sign to shade and select.
pub fn visible(text: &str) -> String {
    text.replace('\n', "¶")
}

/// Rust's errors begin in lower case and end without a full stop.
pub fn sentence(message: &str) -> String {
    let mut letters = message.trim_end_matches('.').chars();
    let first = letters.next().unwrap_or_default().to_uppercase();
    format!("{first}{}.", letters.as_str())
}
