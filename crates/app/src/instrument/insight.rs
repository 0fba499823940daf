//! What LEAD, VCD, MemVR, SID and DoLa did at a token, as the text and the chart show it.

use trace::{Detail, Event, Insight, Method, Rival, Run, ShownToken, View};

/// The contrast, in nats, that fills the lane.
const FULL_CONTRAST: f32 = 3.0;
/// The block that fills the lane.
const LAST_BLOCK: f32 = 32.0;

/// How a method's lane in the chart is labelled, and what a line over a token means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lane {
    pub name: &'static str,
    pub range: &'static str,
    pub legend: &'static str,
}

impl Lane {
    /// `None` for plain decoding, and for a link, which has no detail.
    pub fn of(run: &Run) -> Option<Self> {
        if matches!(run.events.first(), Some(Event::Token(token)) if token.detail.is_none()) {
            return None;
        }
        let changed = "changed by the contrast";
        let (name, range, legend) = match run.settings.base() {
            Method::Lead => ("Latent", "tall: anchored", "read back as a blend"),
            Method::Vcd | Method::Sid => ("Contrast", "0 to 3 nats", changed),
            Method::Dola => ("Early exit", "block 0 to 32", changed),
            Method::Memvr => ("Second look", "block 0 to 32", "given a second look"),
            Method::Greedy | Method::Sample | Method::Reverse | Method::Posthoc => return None,
        };
        Some(Self {
            name,
            range,
            legend,
        })
    }
}

/// A token's bar in the method's lane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bar {
    /// From 0 to 1.
    pub height: f32,
    /// Whether the method departed from plain decoding here.
    pub acted: bool,
}

impl Bar {
    /// Of the token at `event`.
    pub fn at(events: &[Event], event: usize) -> Option<Self> {
        let Event::Token(token) = events.get(event)? else {
            return None;
        };
        let detail = token.detail.as_ref()?;
        let (height, acted) = match detail.insight.as_ref()? {
            Insight::Mode { anchor, .. } if *anchor > 0.0 => (1.0, true),
            Insight::Mode { latent, .. } => (if *latent { 0.5 } else { 0.0 }, *latent),
            Insight::Look { block, .. } => {
                (block.unwrap_or(0) as f32 / LAST_BLOCK, block.is_some())
            }
            Insight::Contrast {
                rival, rival_logs, ..
            } => {
                let place = detail.alternatives.iter().position(|it| it.id == token.id);
                let height = match (rival, place) {
                    (Rival::Exit(blocks), _) => *blocks as f32 / LAST_BLOCK,
                    (_, Some(place)) => {
                        (detail.probability.ln() - rival_logs[place]) / FULL_CONTRAST
                    }
                    (_, None) => 0.0,
                };
                (height, overruled(detail).is_some())
            }
        };
        let height = height.clamp(0.0, 1.0);
        Some(Self { height, acted })
    }
}

/// The kept tokens at which the method departed from plain decoding.
pub fn acted_on<'a>(run: &'a Run, view: &'a View) -> impl Iterator<Item = &'a ShownToken> {
    let acted =
        |token: &&ShownToken| Bar::at(&run.events, token.event).is_some_and(|bar| bar.acted);
    view.kept.tokens.iter().filter(acted)
}

/// The place of the model's own favourite among the alternatives, if a contrast put another first.
pub fn overruled(detail: &Detail) -> Option<usize> {
    let Some(Insight::Contrast { result, .. }) = &detail.insight else {
        return None;
    };
    let favourite = detail.alternatives.iter().position(|it| !it.barred)?;
    // The winner may lie beyond the alternatives that are listed.
    let unlisted = 1.0 - result.iter().sum::<f32>();
    let is_beaten = result.iter().any(|&share| share > result[favourite])
        || detail.rank as usize > result.len() && unlisted > result[favourite];
    is_beaten.then_some(favourite)
}
