//! What a method did at the selected token, in words and in a small figure.

use leptos::prelude::*;
use trace::{
    Alternative, Detail, Insight, Rival, Settings,
    method::{BETA, UNCERTAINTY},
};

use super::{insight::overruled, inspector::spelled};
use crate::words::{chance, count, percent};

/// `None` under plain decoding. A contrast's figure is the list of alternatives itself.
pub fn workings(detail: &Detail, settings: &Settings) -> Option<AnyView> {
    let (words, figure) = match detail.insight.as_ref()? {
        Insight::Mode { latent: false, .. } => {
            let words = "Discrete mode: the model reads this token back as it is.";
            (words.to_owned(), None)
        }
        Insight::Mode { anchor, .. } => {
            let words = match *anchor > 0.0 {
                true => {
                    "Latent mode begins: the model reads back a blend, with the visual anchor mixed in."
                }
                false => "Latent mode: this token is shown, but the model reads back a blend.",
            };
            (words.to_owned(), Some(blend(&detail.alternatives, *anchor)))
        }
        Insight::Contrast {
            rival,
            rival_favourite,
            ..
        } => (contrast(detail, rival, rival_favourite, settings), None),
        Insight::Look {
            first_block,
            uncertainty,
            block,
        } => {
            let limit = settings.get(&UNCERTAINTY);
            let words = match block.zip(uncertainty.last()) {
                Some((block, last)) => format!(
                    "After block {} the uncertainty was {last:.2}, above {limit}, so block {block} looked at the picture again.",
                    first_block + uncertainty.len() - 1
                ),
                None => format!(
                    "No watched block was more uncertain than {limit}, so none looked again."
                ),
            };
            (words, Some(watch(*first_block, uncertainty, limit)))
        }
    };
    Some(view! { <div class="workings callout"><p>{words}</p> {figure}</div> }.into_any())
}

/// The heading of a rival's column.
pub fn rival_name(rival: &Rival) -> String {
    match rival {
        Rival::Noised => "Noised".to_owned(),
        Rival::Patches(_) => "Patches".to_owned(),
        Rival::Exit(blocks) => format!("Exit {blocks}"),
    }
}

fn contrast(
    detail: &Detail,
    rival: &Rival,
    favourite: &Alternative,
    settings: &Settings,
) -> String {
    let condition = match rival {
        Rival::Noised => "With the noised picture".to_owned(),
        Rival::Patches(kept) => format!("With only {} of the patches", kept.len()),
        Rival::Exit(blocks) => format!("After only {}", count(*blocks, "block")),
    };
    let outcome = match overruled(detail) {
        Some(place) => format!("displaces “{}”", spelled(&detail.alternatives[place])),
        None => "leaves the favourite in place".to_owned(),
    };
    format!(
        "{condition} the model would say “{}”. Subtracting that branch {outcome}. A token needs {} of the top share to compete.",
        spelled(favourite),
        percent(settings.get(&BETA), 0)
    )
}

/// The parts of the embedding that the model reads, as one bar and as a list.
fn blend(alternatives: &[Alternative], anchor: f32) -> AnyView {
    /// A smaller part counts among the others.
    const LEAST: f32 = 0.04;
    let tokens = alternatives
        .iter()
        .map(|it| ("", spelled(it), it.probability * (1.0 - anchor)));
    let mut parts: Vec<_> = tokens.filter(|&(.., share)| share >= LEAST).collect();
    let others = 1.0 - anchor - parts.iter().map(|(.., share)| share).sum::<f32>();
    parts.push(("others", "others".to_owned(), others));
    parts.push(("anchor", "anchor".to_owned(), anchor));
    parts.retain(|&(.., share)| share >= 0.005);
    let named = |(_, name, share): &(_, String, f32)| format!("{name} {}", chance(*share));
    let list = parts.iter().map(named).collect::<Vec<_>>().join(" · ");
    let piece = |(class, name, share): (&'static str, String, f32)| {
        view! { <span class=class style:flex-grow=share.to_string()>{(share > 0.15).then_some(name)}</span> }
    };
    view! {
        <div class="blend" aria-hidden="true">{parts.into_iter().map(piece).collect_view()}</div>
        <p class="note">{list}</p>
    }
    .into_any()
}

/// The uncertainty after each watched block, against the limit.
fn watch(first_block: usize, uncertainty: &[f32], limit: f64) -> AnyView {
    let bar = |(index, &value): (usize, &f32)| {
        let class = (f64::from(value) > limit).then_some("over");
        view! { <i class=class style:height=percent(value.into(), 0)><b>{first_block + index}</b></i> }
    };
    view! {
        <div class="watch" role="img" aria-label="The uncertainty after each watched block">
            {uncertainty.iter().enumerate().map(bar).collect_view()}
            <span style:bottom=percent(limit, 0)></span>
        </div>
    }
    .into_any()
}
