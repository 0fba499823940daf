//! Controls for a run's settings, made from the methods' own declarations.

use leptos::prelude::*;
use trace::{
    MAX_PROMPT, MAX_TOKENS, Method, Settings,
    method::{
        ALPHA, BASE, BASES, FIRST_EXIT, Kind, RATIO, Setting, TAU, TEMPERATURE, WHOLE_SENTENCES,
        WINDOW,
    },
};

/// The only values that the slider of a setting, given by key, may take, if it is so limited.
pub type Stops = Callback<&'static str, Option<Vec<f64>>>;

/// The settings on show before "More settings" is opened.
const MAIN: [&str; 6] = [
    TAU.key,
    BASE.key,
    WINDOW.key,
    ALPHA.key,
    RATIO.key,
    FIRST_EXIT.key,
];

/// Every method ends at a sentence, so that their captions compare.
pub fn settings_of(method: Method) -> Settings {
    let mut settings = Settings::new(method);
    settings.values.insert(WHOLE_SENTENCES.key.to_owned(), 1.0);
    settings
}

pub fn first_settings() -> Settings {
    settings_of(Method::default())
}

/// For a chart, or a table's heading.
pub fn short_name(method: Method) -> &'static str {
    match method {
        Method::Reverse => "Rewinding",
        Method::Posthoc => "Deleting",
        _ => method.label().split(':').next().unwrap_or_default(),
    }
}

#[derive(Clone, Copy)]
struct Form {
    settings: RwSignal<Settings>,
    stops: Option<Stops>,
    on_input: Option<Callback<&'static str>>,
    on_change: Option<Callback<&'static str>>,
}

impl Form {
    fn set(self, setting: &'static Setting, value: f64) {
        // The browser holds a field that is out of range, and says why.
        if self.settings.write().set(setting.key, value).is_ok() {
            self.on_input.inspect(|on_input| on_input.run(setting.key));
        }
    }

    fn commit(self, key: &'static str) {
        self.on_change.inspect(|on_change| on_change.run(key));
    }
}

/// `on_input` hears a setting's key while it moves. `on_change` hears it, or "method", once let go.
#[component]
pub fn SettingsForm(
    settings: RwSignal<Settings>,
    #[prop(optional)] stops: Option<Stops>,
    #[prop(optional)] on_input: Option<Callback<&'static str>>,
    #[prop(optional)] on_change: Option<Callback<&'static str>>,
    /// It stands between the prompt and the method.
    #[prop(optional)]
    adapter: Option<AnyView>,
) -> impl IntoView {
    let form = Form {
        settings,
        stops,
        on_input,
        on_change,
    };
    view! { {prompt_field(settings)} {adapter} {method_fields(form, Some(run_fields(settings)))} }
}

/// The method and its settings alone, for runs that share the rest.
pub fn method_form(
    settings: RwSignal<Settings>,
    stops: Stops,
    on_change: Callback<&'static str>,
) -> AnyView {
    let form = Form {
        settings,
        stops: Some(stops),
        on_input: None,
        on_change: Some(on_change),
    };
    method_fields(form, None)
}

pub fn prompt_field(settings: RwSignal<Settings>) -> AnyView {
    let prompt = Memo::new(move |_| settings.read().prompt.clone());
    view! {
        <label class="field">
            <span>"Prompt"</span>
            <input
                type="text"
                required
                maxlength=MAX_PROMPT
                prop:value=prompt
                on:input=move |event| settings.write().prompt = event_target_value(&event)
            />
        </label>
    }
    .into_any()
}

/// The token budget and the seed.
pub fn run_fields(settings: RwSignal<Settings>) -> AnyView {
    view! {
        {whole("Token budget", 1.0, MAX_TOKENS as f64, move || settings.read().max_tokens.to_string(), move |text| {
            _ = text.parse().map(|budget| settings.write().max_tokens = budget);
        })}
        {whole("Seed", 0.0, u64::MAX as f64, move || settings.read().seed.to_string(), move |text| {
            _ = text.parse().map(|seed| settings.write().seed = seed);
        })}
    }
    .into_any()
}

/// `more` ends the list under "More settings".
fn method_fields(form: Form, more: Option<AnyView>) -> AnyView {
    let settings = form.settings;
    let base = Memo::new(move |_| settings.read().base());
    let method = Memo::new(move |_| settings.read().method);
    let choose_method = move |event| {
        if let Ok(method) = event_target_value(&event).parse() {
            let mut settings = settings.write();
            // Sampling at another method's temperature of 0 would be greedy.
            settings.values.remove(TEMPERATURE.key);
            settings.set_method(method);
        }
        form.commit("method");
    };
    let option = move |each: Method| {
        view! { <option value=each.name() prop:selected=move || method.get() == each>{each.label()}</option> }
    };
    let fields = move |main: bool| {
        base.track();
        let is_sampled = !BASES.contains(&method.get());
        let is_main = |key| MAIN.contains(&key) || is_sampled && key == TEMPERATURE.key;
        let declared = settings.read_untracked().declared();
        let declared = declared.filter(|setting| is_main(setting.key) == main);
        declared.map(|setting| field(form, setting)).collect_view()
    };
    view! {
        <div class="field">
            <span aria-hidden="true">"Method"</span>
            <select aria-label="Method" on:change=choose_method>{Method::ALL.map(option)}</select>
            <p class="note">{move || method.get().help()}</p>
        </div>
        {move || fields(true)}
        <details>
            <summary>"More settings"</summary>
            <div class="stack">
                {move || fields(false)}
                {more}
            </div>
        </details>
    }
    .into_any()
}

fn field(form: Form, setting: &'static Setting) -> impl IntoView {
    let value = Memo::new(move |_| form.settings.read().get(setting));
    let control = match setting.kind {
        Kind::Number { step } => slider(form, setting, value, step).into_any(),
        Kind::Whole => {
            let set = move |text: String| _ = text.parse().map(|value| form.set(setting, value));
            whole(
                setting.label,
                setting.min,
                setting.max,
                move || value.get().to_string(),
                set,
            )
            .into_any()
        }
        Kind::Choice(names) => {
            let choose = move |event| {
                _ = event_target_value(&event)
                    .parse()
                    .map(|place| form.set(setting, place));
                form.commit(setting.key);
            };
            let option = |(place, &name): (usize, &&'static str)| {
                let label = name.parse().map_or(name, short_name);
                view! { <option value=place prop:selected=move || value.get() == place as f64>{label}</option> }
            };
            view! {
                <div class="setting">
                    <span aria-hidden="true">{setting.label}</span>
                    <select aria-label=setting.label on:change=choose>{names.iter().enumerate().map(option).collect_view()}</select>
                </div>
            }
            .into_any()
        }
        Kind::Switch => view! {
            <label class="setting">
                <span>{setting.label}</span>
                <input
                    type="checkbox"
                    prop:checked=move || value.get() != 0.0
                    on:change=move |event| form.set(setting, event_target_checked(&event).into())
                />
            </label>
        }
        .into_any(),
    };
    view! { <div class="knob">{control} <p class="note">{setting.help}</p></div> }
}

/// With stops, the slider runs over their indices.
fn slider(form: Form, setting: &'static Setting, value: Memo<f64>, step: f64) -> impl IntoView {
    let stops = Memo::new(move |_| form.stops?.run(setting.key));
    move || {
        let (min, max, step) = match &*stops.read() {
            Some(stops) => (0.0, stops.len().saturating_sub(1) as f64, 1.0),
            None => (setting.min, setting.max, step),
        };
        let position = move || match &*stops.read() {
            Some(stops) => nearest(stops, value.get()).unwrap_or_default() as f64,
            None => value.get(),
        };
        let slide = move |event| {
            let position: f64 = event_target_value(&event).parse().unwrap_or_default();
            let stop = stops
                .get()
                .and_then(|stops| stops.get(position as usize).copied());
            form.set(setting, stop.unwrap_or(position));
        };
        let shown = move || setting.show(value.get());
        view! {
            <div class="setting" aria-hidden="true"><span>{setting.label}</span> <span>{shown}</span></div>
            <input
                type="range"
                aria-label=setting.label
                aria-valuetext=shown
                min=min
                max=max
                step=step
                prop:value=position
                on:input=slide
                on:change=move |_| form.commit(setting.key)
            />
        }
    }
}

fn whole(
    label: &'static str,
    min: f64,
    max: f64,
    value: impl Fn() -> String + Send + Sync + 'static,
    set: impl Fn(String) + 'static,
) -> impl IntoView {
    let value = Memo::new(move |_| value());
    view! {
        <label class="setting">
            <span>{label}</span>
            <input type="number" required min=min max=max prop:value=value on:input=move |event| set(event_target_value(&event)) />
        </label>
    }
}

/// The index of the stop nearest to `value`.
pub fn nearest(stops: &[f64], value: f64) -> Option<usize> {
    let distance = |&index: &usize| (stops[index] - value).abs();
    (0..stops.len()).min_by(|a, b| distance(a).total_cmp(&distance(b)))
}
