//! The instrument's layout, and the card that holds the run.

use leptos::prelude::*;
use trace::{AdapterChoice, Run, Verdict, adapter::Tag};

use super::{
    Instrument, Work,
    chart::Chart,
    controls::Controls,
    insight::Lane,
    inspector::Inspector,
    narration::Narration,
    picture::Figure,
    player::Transport,
    scoring::Scoring,
    text::{HEAT_STEPS, tags_at},
    transcript::{Pointer, Transcript, tag},
};
use crate::{
    adapter_field::{adapter_button, plus_adapter},
    corrections::Corrections,
    model::device_label,
    origin::Origin,
    picker::{DropZone, Picker},
    probes::Probes,
    settings_form::short_name,
    words::sentence,
};

#[component]
pub fn InstrumentPanel() -> impl IntoView {
    let instrument = expect_context::<Instrument>();
    let shows = move |part| move || instrument.shows(part);
    let has_run = Memo::new(move |_| instrument.run.read().is_some());
    let Instrument {
        gallery, subject, ..
    } = instrument;
    let own = Memo::new(move |_| instrument.own_subject());
    let on_pick = Callback::new(move |subject| instrument.pick(subject));
    let on_files = Callback::new(move |(files,)| instrument.open_files(files));
    let run = Callback::new(move |()| instrument.run.get());
    let opens = move |part| Signal::derive(move || instrument.arrived.read().get(part).is_some());
    view! {
        <div class="instrument-room">
            <div class="instrument">
                <div class="side">
                    <Figure />
                    <Inspector />
                    <Show when=shows("gallery")>
                        <Picker gallery chosen=subject own label="Open a picture or run" on_pick on_files />
                    </Show>
                    <Show when=shows("controls")><Controls /></Show>
                </div>
                <div class="centre">
                    <section
                        class="answer card"
                        aria-label="The run"
                        aria-busy=move || instrument.work.get().is_some().to_string()
                        hidden=move || !instrument.shows("caption")
                    >
                        <Show when=move || has_run.get() fallback=Empty><Answer /></Show>
                    </section>
                    <Show when=shows("score")><Scoring /></Show>
                    <Show when=shows("probes")>
                        <Probes gallery subject run run_name="the run on show" open=opens("probes") />
                    </Show>
                    <Show when=shows("corrections")><Corrections open=opens("corrections") /></Show>
                </div>
            </div>
        </div>
        <DropZone label="Drop a picture or a run" on_files />
    }
}

#[component]
fn Empty() -> impl IntoView {
    let instrument = expect_context::<Instrument>();
    let waits = move || instrument.model.is_loading() || instrument.work.get().is_some();
    let words = move || match instrument.subject.get() {
        _ if instrument.work.get() == Some(Work::Preparing) => "Reading the picture…",
        _ if instrument.model.is_loading() => "The model is on its way…",
        Some(_) if instrument.snaps() => "There is no recording of these settings.",
        Some(_) => "The model has not described this picture yet.",
        None => "Choose a picture to begin.",
    };
    view! {
        <div class="empty stack">
            <p>{words}</p>
            <button
                hidden=move || waits() || instrument.subject.read().is_none()
                on:click=move |_| instrument.caption(instrument.settings.get())
            >
                "Describe it"
            </button>
        </div>
    }
}

#[component]
fn Answer() -> impl IntoView {
    let instrument = expect_context::<Instrument>();
    let (pointer, discarded) = (Pointer::default(), RwSignal::new(true));
    let about = move |read: fn(&Run) -> String| {
        Memo::new(move |_| {
            instrument
                .with_run(|run| Some(read(run)))
                .unwrap_or_default()
        })
    };
    let origin = move || match instrument.origin.get() {
        _ if instrument.work.get() == Some(Work::Preparing) => "Reading the picture…",
        origin => origin.label(),
    };
    let lane = Memo::new(move |_| instrument.with_run(Lane::of));
    view! {
        <div class="row spread">
            <h2>{about(heading)}</h2>
            <p class="row note"><span>{about(provenance)}</span> <span class="badge origin">{origin}</span></p>
        </div>
        <Show when=move || instrument.origin.get() == Origin::Received><Reproduction /></Show>
        <Transcript pointer discarded />
        <Narration />
        <Show when=move || instrument.shows("playback")><Transport /></Show>
        <Show when=move || instrument.shows("chart")><Chart pointer lane /></Show>
        <Legend discarded lane />
        <p class="note source">{about(|run| un_source(run).to_owned())}</p>
    }
}

pub fn heading(run: &Run) -> String {
    match run.settings.is_dictated() {
        true => "A pasted caption".to_owned(),
        false => format!("“{}”", run.settings.prompt),
    }
}

/// The method, the model and the device.
pub fn provenance(run: &Run) -> String {
    let (source, device) = (&run.source, device_label(&run.source.device));
    let machine = format!(
        "{}{} · {device}, {}",
        source.model,
        plus_adapter(AdapterChoice::of(source)),
        source.precision
    );
    let (method, base) = (run.settings.method, run.settings.base());
    match run.settings.is_dictated() {
        true => machine,
        false if base != method => {
            format!("{} over {} · {machine}", method.label(), short_name(base))
        }
        false => format!("{} · {machine}", method.label()),
    }
}

pub fn un_source(run: &Run) -> &'static str {
    match run.source.can_doubt() {
        true if run.source.writes_tags() => {
            "⟨UN⟩ is the probability that the picture does not support a phrase. Here it is the model's own \
             probability of writing </UN> after the phrase, a token that its adapter taught it. It can be wrong."
        }
        true => {
            "⟨UN⟩ is the probability that the picture does not support a phrase. Here it comes from a \
             small head trained on the frozen model, not from the paper's fine-tuned token. It can be wrong."
        }
        false => "This model has no verifier, so there is no ⟨UN⟩.",
    }
}

#[component]
fn Reproduction() -> impl IntoView {
    let instrument = expect_context::<Instrument>();
    let busy = move || instrument.work.get() == Some(Work::Reproducing);
    let adapter = move || {
        instrument
            .with_run(|run| Some(AdapterChoice::of(&run.source)))
            .unwrap_or_default()
    };
    let lacks_adapter = Memo::new(move |_| instrument.model.with(adapter()).lacks_adapter());
    let opened = Callback::new(move |opened| match opened == adapter() {
        true => instrument.reproduce(),
        false => instrument.notice.show(format!(
            "That is another adapter: its hash is {opened}, and this run's is {}",
            adapter()
        )),
    });
    let words = move || match instrument.verdict.get() {
        _ if lacks_adapter.get() => format!(
            "Not yet reproduced. That takes the file of the sender's own adapter, whose hash is {}.",
            adapter()
        ),
        _ if busy() => "Feeding its tokens through the model…".to_owned(),
        Some(verdict) => format!("{} {verdict}", sentence(verdict.name())),
        None => "Not yet reproduced. This is what the sender's link or file says.".to_owned(),
    };
    let class = move || match *instrument.verdict.read() {
        None => "reproduction row spread callout",
        Some(Verdict::Differs(_)) => "reproduction row spread callout bad",
        Some(_) => "reproduction row spread callout good",
    };
    view! {
        <div class=class>
            <p role="status">{words}</p>
            <div hidden=move || !lacks_adapter.get()>{adapter_button("Open that adapter", opened)}</div>
            <button class="small" hidden=lacks_adapter disabled=move || busy() || instrument.model.is_loading() on:click=move |_| instrument.reproduce()>
                "Reproduce"
            </button>
        </div>
    }
}

/// A link leaves them out.
fn shows_tags(run: &Run) -> bool {
    run.source.writes_tags() && (0..run.events.len()).any(|at| !tags_at(&run.events, at).is_empty())
}

#[component]
fn Legend(discarded: RwSignal<bool>, lane: Memo<Option<Lane>>) -> impl IntoView {
    let instrument = expect_context::<Instrument>();
    let has_tags =
        Memo::new(move |_| instrument.with_run(|run| Some(shows_tags(run))) == Some(true));
    let tags = Tag::ALL.map(|each| view! { {tag(each)} {format!("{} ", each.text())} });
    let shades = (0..=HEAT_STEPS.len()).map(|heat| view! { <i class=format!("heat-{heat}")></i> });
    view! {
        <div class="legend row note">
            <span>"Entropy: sure " <span class="shades">{shades.collect_view()}</span> " unsure"</span>
            <span><span class="token passed">"✓ passed"</span></span>
            <span><span class="token flagged">"? above τ"</span></span>
            {move || lane.get().map(|lane| view! { <span><span class="acted">{lane.legend}</span></span> })}
            <span class="tags" hidden=move || !has_tags.get()>"The model wrote " {tags}</span>
            <label class="choice">
                <input type="checkbox" bind:checked=discarded />
                <span class="token gone rejected">"✗ taken back"</span>
            </label>
        </div>
    }
}
