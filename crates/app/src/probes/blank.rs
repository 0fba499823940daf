//! How much the picture mattered to each token: the same text, read with a white picture.

use leptos::prelude::*;
use trace::{AdapterChoice, Run, probe::Weight, protocol::Weigh};

use super::Bench;
use crate::{
    origin::Origin,
    words::{chance, visible},
};

/// The gains, in nats, at which a token's shade deepens. The first is a doubling.
const STEPS: [f32; 4] = [std::f32::consts::LN_2, 1.5, 3.0, 5.0];

#[derive(Clone)]
pub struct Weighed {
    tokens: Vec<(String, Weight)>,
    origin: Origin,
}

impl Weighed {
    /// `weights` are those of the run's kept tokens.
    pub fn new(run: &Run, weights: Vec<Weight>, origin: Origin) -> Self {
        let texts = run.view().kept.tokens.into_iter().map(|token| token.text);
        let tokens = texts.zip(weights).collect();
        Self { tokens, origin }
    }

    fn summary(&self) -> String {
        let helped = self
            .tokens
            .iter()
            .filter(|(_, weight)| weight.gain() >= STEPS[0])
            .count();
        let most = self
            .tokens
            .iter()
            .max_by(|a, b| a.1.gain().total_cmp(&b.1.gain()));
        let most = most.map(|token| format!(" It mattered most to {}", reading(token)));
        format!(
            "The picture at least doubled the chance of {helped} of these {} tokens.{}",
            self.tokens.len(),
            most.unwrap_or_default()
        )
    }
}

fn reading((text, weight): &(String, Weight)) -> String {
    let share = |log: f32| chance(log.exp());
    format!(
        "“{}”: {} with the picture, {} without.",
        visible(text.trim_matches(' ')),
        share(weight.seen),
        share(weight.blank)
    )
}

pub fn probe(bench: Bench, run: Callback<(), Option<Run>>, run_name: &str) -> AnyView {
    let pointed = RwSignal::new(None::<String>);
    let weigh = move |_| {
        let run = run.run(()).filter(|run| run.decoder_steps().is_some());
        let adapter = run
            .as_ref()
            .map(|run| AdapterChoice::of(&run.source))
            .unwrap_or_default();
        bench.with_model(
            adapter,
            Box::pin(async move {
                let (run, subject) = run
                    .zip(bench.subject.get())
                    .ok_or("There is no finished caption to weigh yet.")?;
                let call = Weigh {
                    picture: subject.input().await?,
                    prompt: run.settings.prompt.clone(),
                    tokens: run.view().kept.ids(),
                };
                let weights = bench
                    .model
                    .with(adapter)
                    .ask(call, |_| ())
                    .await
                    .map_err(|failure| failure.message)?;
                bench
                    .weighed
                    .set(Some(Weighed::new(&run, weights, Origin::Live)));
                Ok(())
            }),
        );
    };
    let result = move || {
        let weighed = bench.weighed.get()?;
        let token = |token: &(String, Weight)| {
            let class = match token.1.gain() {
                gain if gain <= -STEPS[0] => "against".to_owned(),
                gain => format!("gain-{}", STEPS.partition_point(|&step| step <= gain)),
            };
            let space = token.0.starts_with(' ').then_some(" ");
            view! { {space} <span class=class title=reading(token)>{visible(token.0.trim_start_matches(' '))}</span> }
        };
        let summary = weighed.summary();
        let point = move |event: leptos::ev::MouseEvent| {
            pointed.set(event_target::<web_sys::Element>(&event).get_attribute("title"))
        };
        let shades = (0..=STEPS.len()).map(|gain| view! { <i class=format!("gain-{gain}")></i> });
        Some(view! {
            <p class="weighed" on:mouseover=point on:mouseleave=move |_| pointed.set(None)>
                {weighed.tokens.iter().map(token).collect_view()}
            </p>
            <p class="legend row note">
                <span>"The picture mattered: little " <span class="shades">{shades.collect_view()}</span> " much"</span>
                <span class="against">"likelier without it"</span>
            </p>
            <p class="reading callout">{move || pointed.get().unwrap_or_else(|| summary.clone())}</p>
        })
    };
    let origin = move || Some(bench.weighed.read().as_ref()?.origin.badge());
    view! {
        <section class="stack" aria-label="Blank the picture">
            <div class="row spread"><h3>"Blank the picture"</h3> {origin}</div>
            <p class="note">"The model reads the same caption again, shown only white. What it expects just as much then comes from the words before."</p>
            {result}
            <div>
                <button class="small" disabled=move || bench.work.is_busy() || bench.model.is_loading() on:click=weigh>
                    {format!("Weigh {run_name}")}
                </button>
            </div>
        </section>
    }
    .into_any()
}
