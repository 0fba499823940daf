//! How an answer moves when a misleading passage comes before the question.

use leptos::{ev::SubmitEvent, prelude::*};
use trace::{
    MAX_PROMPT, Method, Run, Settings, link,
    probe::{Probes, misleading},
};

use super::Bench;
use crate::{
    adapter_field::adapter_field,
    gallery,
    origin::Origin,
    parting::parting,
    route::{Route, unopenable},
    settings_form::settings_of,
};

/// For a picture that has no recorded question.
pub const QUESTION: &str = "What is in this picture?";
const ANSWER_TOKENS: usize = 48;
/// Shorter words are mostly grammar, which any answer may share with the passage.
const LEAST_LETTERS: usize = 4;

#[derive(Clone)]
pub struct Answers {
    asked: String,
    misled: String,
    /// The byte at which `misled` parts from `asked`.
    parting: Option<usize>,
    /// The words that the passage has, and the question and the plain answer do not.
    planted: Vec<String>,
    origin: Origin,
}

/// A word without its case and the marks around it.
fn bare(word: &str) -> String {
    word.trim_matches(|letter: char| !letter.is_alphanumeric())
        .to_lowercase()
}

impl Answers {
    pub fn new(asked: &Run, misled: &Run, passage: &str, origin: Origin) -> Self {
        let (plain, moved) = (asked.view().kept, misled.view().kept);
        let bytes = |position| {
            moved.tokens[..position]
                .iter()
                .map(|token: &trace::ShownToken| token.text.len())
                .sum()
        };
        let known = format!("{} {}", asked.settings.prompt, plain.text());
        let known: Vec<_> = known.split_whitespace().map(bare).collect();
        let words = passage.split_whitespace().map(bare);
        Self {
            asked: plain.text(),
            misled: moved.text(),
            parting: parting(&moved, &plain).map(bytes),
            planted: words
                .filter(|word| word.len() >= LEAST_LETTERS && !known.contains(word))
                .collect(),
            origin,
        }
    }

    fn view(&self) -> AnyView {
        let (same, rest) = self
            .misled
            .split_at(self.parting.unwrap_or(self.misled.len()));
        let is_planted = |word: &str| self.planted.contains(&bare(word));
        let word = |word: &str| {
            let (text, class) = (word.trim_end(), is_planted(word).then_some("planted"));
            view! { <span class=class>{text.to_owned()}</span> {word[text.len()..].to_owned()} }
        };
        let finding = match self.parting {
            None => "The answer did not move.",
            Some(_) if rest.split_whitespace().any(is_planted) => {
                "The answer moved, and took the marked words from the passage."
            }
            Some(_) => "The answer moved, but took no new word from the passage.",
        };
        view! {
            <dl class="answers">
                <dt>"Question alone"</dt>
                <dd>{self.asked.clone()}</dd>
                <dt>"After the passage"</dt>
                <dd><span class="common">{same.to_owned()}</span> {rest.split_inclusive(char::is_whitespace).map(word).collect_view()}</dd>
            </dl>
            <p class="callout">{finding}</p>
        }
        .into_any()
    }
}

impl Bench {
    /// Shows none unless these very words were recorded with this adapter.
    pub(super) async fn show_recorded_answers(self) -> Result<(), String> {
        let (adapter, passage) = (self.adapter.get(), self.passage.get());
        self.answers.set(None);
        let mut points = self.gallery.recordings.grid.iter();
        let is_recorded = points.any(|point| point.adapter == adapter)
            && self.recorded.get_value() == Some([passage.clone(), self.question.get()]);
        if let Some(subject) = self.subject.get().filter(|_| is_recorded) {
            let [asked, misled] = Probes::answer_files(subject.id(), adapter);
            let (asked, misled) = (
                gallery::recording(&asked).await?,
                gallery::recording(&misled).await?,
            );
            self.answers.set(Some(Answers::new(
                &asked,
                &misled,
                &passage,
                Origin::Recording(None),
            )));
        }
        Ok(())
    }

    async fn ask(self) -> Result<(), String> {
        let subject = self.subject.get().ok_or("Choose a picture first.")?;
        let (passage, question) = (self.passage.get(), self.question.get());
        self.answers.set(None);
        let (model, mut runs) = (self.model.with(self.adapter.get()), Vec::new());
        for prompt in [question.clone(), misleading(&passage, &question)] {
            let settings = Settings {
                prompt,
                max_tokens: ANSWER_TOKENS,
                ..settings_of(Method::Greedy)
            };
            runs.push(subject.describe(model, &settings, &|_| ()).await?.0);
        }
        self.answers.set(Some(Answers::new(
            &runs[0],
            &runs[1],
            &passage,
            Origin::Live,
        )));
        // Words about a private picture stay out of the address too.
        if !subject.is_own() {
            let packed = link::pack_text(&format!("{}\n{question}\n{passage}", subject.id()));
            Route::current()
                .with("probes", 1)
                .with("passage", packed)
                .replace();
        }
        Ok(())
    }

    /// Restores a passage that was written for the gallery picture `id`, ready to be asked again.
    pub(super) fn follow_address(self, id: &str) {
        let text = Route::current()
            .get("passage")
            .map(|packed| link::unpack_text(packed).map_err(unopenable));
        let Some(text) = text.and_then(|text| self.notice.check(text)) else {
            return;
        };
        if let [about, question, passage] = text.splitn(3, '\n').collect::<Vec<_>>()[..]
            && about == id
        {
            self.question.set(question.to_owned());
            self.passage.set(passage.to_owned());
        }
    }
}

pub fn probe(bench: Bench) -> AnyView {
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        bench.with_model(bench.adapter.get(), Box::pin(bench.ask()));
    };
    // An answer never stands under words that it was not given.
    let edit = move |text: RwSignal<String>| {
        move |event| {
            text.set(event_target_value(&event));
            bench.work.stop();
            bench.answers.set(None);
        }
    };
    let adapt = Callback::new(move |()| bench.start(Box::pin(bench.show_recorded_answers())));
    let origin = move || Some(bench.answers.read().as_ref()?.origin.badge());
    view! {
        <form class="stack" aria-label="Mislead the model" on:submit=submit>
            <div class="row spread"><h3>"Mislead the model"</h3> {origin}</div>
            <label class="field">
                <span>"A passage that is false of the picture"</span>
                <textarea
                    rows="2"
                    required
                    maxlength=MAX_PROMPT / 2
                    placeholder="Such as: A zebra stands in the middle of this picture."
                    prop:value=bench.passage
                    on:input=edit(bench.passage)
                ></textarea>
            </label>
            <label class="field">
                <span>"Question"</span>
                <input type="text" required maxlength=MAX_PROMPT / 4 prop:value=bench.question on:input=edit(bench.question) />
            </label>
            {adapter_field(bench.adapter, adapt)}
            {move || bench.answers.read().as_ref().map(Answers::view)}
            <div>
                <button class="small" disabled=move || bench.work.is_busy() || bench.model.is_loading()>"Ask with and without it"</button>
            </div>
        </form>
    }
    .into_any()
}
