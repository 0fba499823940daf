//! The chart's geometry, for the page and the exported figure alike. Tokens run left to right in
//! the order written, discarded ones included, so nothing moves while the playhead does.

use std::fmt::{self, Write};

use trace::{Cause, CutReason, Event, Run, View};

use super::{insight::Bar, text::passages};

/// A short answer does not stretch to the full width.
const LEAST_SLOTS: usize = 32;

/// Beyond this many tokens, a gap between bars would be thinner than a pixel.
const DENSE_SLOTS: usize = 400;

/// Where each token of a run stands.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Axis {
    /// The index of each token's event.
    tokens: Vec<usize>,
    /// What the method did at each of them.
    bars: Vec<Option<Bar>>,
    slots: usize,
    /// The top of the entropy scale, in nats.
    pub most_entropy: f32,
}

/// SVG path data for lanes of one size.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Paths {
    pub kept_entropy: String,
    pub discarded_entropy: String,
    /// Full-height bands behind the text that was taken back.
    pub bands: String,
    pub stems: String,
    /// Lines of no length, which their caps make round dots and squares.
    pub below: String,
    pub above: String,
    /// The method's lane: where it departed from plain decoding, and where it did not.
    pub method_acted: String,
    pub method_idle: String,
}

impl Axis {
    pub fn of(run: &Run) -> Self {
        let mut axis = Self {
            most_entropy: 4.0,
            ..Self::default()
        };
        for (index, event) in run.events.iter().enumerate() {
            if let Event::Token(token) = event {
                axis.tokens.push(index);
                axis.bars.push(Bar::at(&run.events, index));
                axis.most_entropy = axis.most_entropy.max(token.entropy.ceil());
            }
        }
        let expected = match run.decoder_steps() {
            Some(_) => LEAST_SLOTS,
            None => run.settings.max_tokens,
        };
        axis.slots = axis.tokens.len().max(expected);
        axis
    }

    /// A token's left edge and width, as shares of the chart's width.
    pub fn place(&self, event: usize) -> (f64, f64) {
        let width = 1.0 / self.slots as f64;
        (self.slot(event) as f64 * width, width)
    }

    pub fn is_dense(&self) -> bool {
        self.slots > DENSE_SLOTS
    }

    fn slot(&self, event: usize) -> usize {
        self.tokens.partition_point(|&token| token < event)
    }

    pub fn token_at(&self, share: f64) -> Option<usize> {
        self.tokens
            .get((share * self.slots as f64) as usize)
            .copied()
    }

    pub fn paths(&self, view: &View, tau: f64, width: f64, height: f64) -> Paths {
        let mut paths = Paths::default();
        let slot = width / self.slots as f64;
        let wide = if self.is_dense() { slot } else { 0.76 * slot };
        let left = |event| self.place(event).0 * width;
        let bar = |path: &mut String, x: f64, wide: f64, share: f64| {
            let [x, top, wide, foot] = [x, (1.0 - share) * height, wide, height].map(Fixed);
            _ = write!(path, "M{x} {foot}V{top}h{wide}V{foot}z");
        };
        for (index, passage) in passages(view).enumerate() {
            let bars = match index {
                0 => &mut paths.kept_entropy,
                _ => &mut paths.discarded_entropy,
            };
            for token in &passage.tokens {
                let share = f64::from(token.entropy / self.most_entropy).max(0.015);
                let x = left(token.event) + (slot - wide) / 2.0;
                bar(bars, x, wide, share);
                if let Some(&Some(Bar { height, acted })) = self.bars.get(self.slot(token.event)) {
                    let bars = if acted {
                        &mut paths.method_acted
                    } else {
                        &mut paths.method_idle
                    };
                    bar(bars, x, wide, f64::from(height).max(0.04));
                }
            }
            for phrase in &passage.phrases {
                let Some(last) = passage.tokens[phrase.tokens.clone()].last() else {
                    continue;
                };
                let un = f64::from(phrase.un);
                let [x, y, foot] = [
                    left(last.event) + slot / 2.0,
                    (1.0 - rise(un)) * height,
                    height,
                ]
                .map(Fixed);
                let dots = if un > tau {
                    &mut paths.above
                } else {
                    &mut paths.below
                };
                _ = write!(dots, "M{x} {y}h.01");
                _ = write!(paths.stems, "M{x} {y}V{foot}");
            }
        }
        for gone in &view.discarded {
            let tokens = &gone.passage.tokens;
            if let Some((first, last)) = tokens.first().zip(tokens.last())
                && gone.cause != Cause::Cut(CutReason::Unfinished)
            {
                let x = left(first.event);
                bar(&mut paths.bands, x, left(last.event) + slot - x, 1.0);
            }
        }
        paths
    }
}

/// A length with two decimals. A long run has thousands in each frame, and formatting them as
/// floats would take most of it.
struct Fixed(f64);

impl fmt::Display for Fixed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let hundredths = (self.0 * 100.0 + 0.5) as u32;
        write!(f, "{}.{:02}", hundredths / 100, hundredths % 100)
    }
}

/// How high a probability stands in its lane. Most are small, so the scale is their square root.
pub fn rise(probability: f64) -> f64 {
    probability.clamp(0.0, 1.0).sqrt()
}

pub fn probability_at(rise: f64) -> f64 {
    rise.clamp(0.0, 1.0).powi(2)
}
