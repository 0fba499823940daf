//! The trade-off on one picture, as τ or the temperature moves.

mod card;

pub use card::sweep;
use leptos::prelude::*;
use trace::{
    AdapterChoice, Fingerprint, Method, Run, Settings, Source, link,
    method::{TAU, TEMPERATURE},
};

use super::{Comparison, work::Done};
use crate::{
    gallery,
    origin::Origin,
    route::{Route, unopenable},
    settings_form::settings_of,
    words::short,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Knob {
    Tau,
    Temperature,
}

/// What one caption says, and how much of that is doubtful, by two judges. Each pair is (x, y).
#[derive(Clone, Copy)]
struct Spot {
    /// Of the knob.
    value: f64,
    /// Recall, and 100 minus precision.
    by_reference: Option<[f64; 2]>,
    /// The number of kept phrases, and their mean ⟨UN⟩ out of 100.
    by_verifier: [f64; 2],
}

#[derive(Clone)]
pub struct Curve {
    origin: Origin,
    basis: Basis,
    spots: Vec<Spot>,
    /// The runs behind a live curve, to score again.
    runs: Vec<Run>,
}

/// What a curve must share with the columns: the prompt, seed, budget and weights.
type Basis = (String, u64, usize, Fingerprint);

fn basis(settings: &Settings, source: &Source) -> Basis {
    (
        settings.prompt.clone(),
        settings.seed,
        settings.max_tokens,
        source.model_hash,
    )
}

impl Knob {
    const ALL: [Self; 2] = [Self::Tau, Self::Temperature];

    pub fn named(key: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|knob| knob.key() == key);
        found.ok_or_else(|| unopenable("only tau or temperature can be swept"))
    }

    pub fn key(self) -> &'static str {
        match self {
            Self::Tau => TAU.key,
            Self::Temperature => TEMPERATURE.key,
        }
    }

    fn sign(self) -> &'static str {
        match self {
            Self::Tau => "τ",
            Self::Temperature => "T",
        }
    }

    fn method(self) -> Method {
        match self {
            Self::Tau => Method::Reverse,
            Self::Temperature => Method::Sample,
        }
    }

    /// The values that a live sweep tries. At the first, the method is greedy decoding.
    fn values(self) -> [f64; 6] {
        match self {
            Self::Tau => [1.0, 0.5, 0.3, 0.2, 0.1, 0.05],
            Self::Temperature => [0.0, 0.3, 0.5, 0.7, 1.0, 1.3],
        }
    }

    fn settings(self, value: f64) -> Settings {
        if value == self.values()[0] {
            return settings_of(Method::Greedy);
        }
        let mut settings = settings_of(self.method());
        settings.values.insert(self.key().to_owned(), value);
        settings
    }
}

impl Spot {
    fn of(run: &Run, value: f64) -> Self {
        let phrases = run.view().kept.phrases;
        let doubt: f32 = phrases.iter().map(|phrase| phrase.un).sum();
        let count = phrases.len() as f64;
        Self {
            value,
            by_reference: run
                .score
                .as_ref()
                .map(|score| [100.0 * score.recall, 100.0 - 100.0 * score.precision]),
            by_verifier: [count, 100.0 * f64::from(doubt) / count.max(1.0)],
        }
    }

    fn at(self, by_reference: bool) -> Option<[f64; 2]> {
        if by_reference {
            self.by_reference
        } else {
            Some(self.by_verifier)
        }
    }
}

impl Curve {
    /// A line of numbers for each spot.
    pub fn pack(&self) -> String {
        let line = |spot: &Spot| {
            let numbers = [spot.value]
                .into_iter()
                .chain(spot.by_verifier)
                .chain(spot.by_reference.into_iter().flatten());
            numbers.map(short).collect::<Vec<_>>().join(" ")
        };
        link::pack_text(&self.spots.iter().map(line).collect::<Vec<_>>().join("\n"))
    }

    pub fn unpack(packed: &str, beside: &Run) -> Result<Self, String> {
        const MOST_SPOTS: usize = 32;
        let number = |text: &str| {
            text.parse()
                .ok()
                .filter(|number| (0.0..=2048.0).contains(number))
        };
        let spot = |line: &str| {
            let numbers: Vec<f64> = line.split(' ').map(number).collect::<Option<_>>()?;
            let (&[value, count, doubt], rest) = numbers.split_first_chunk()?;
            Some(Spot {
                value,
                by_verifier: [count, doubt],
                by_reference: rest.first_chunk().copied(),
            })
        };
        let text = link::unpack_text(packed).map_err(|error| error.to_string())?;
        let spots: Option<_> = text.lines().take(MOST_SPOTS).map(spot).collect();
        Ok(Self {
            origin: Origin::Received,
            basis: basis(&beside.settings, &beside.source),
            spots: spots.ok_or("its curve is not valid")?,
            runs: Vec::new(),
        })
    }
}

impl Comparison {
    pub(super) async fn sweep_recordings(self) -> Done {
        let (knob, recordings) = (self.knob.get(), &self.gallery.recordings);
        let id = self.subject.get().map_or("", |subject| subject.id());
        if self
            .curve
            .read()
            .as_ref()
            .is_some_and(|curve| curve.origin.is_recording())
        {
            return Ok(());
        }
        let mut values = recordings.values(AdapterChoice::NONE, knob.method(), knob.key());
        if knob == Knob::Tau {
            values.reverse();
        }
        let (mut spots, mut shared) = (Vec::new(), Basis::default());
        for value in [knob.values()[0]].into_iter().chain(values) {
            let Some(file) = recordings.nearest(id, AdapterChoice::NONE, &knob.settings(value))
            else {
                return Ok(());
            };
            let run = gallery::recording(&file).await?;
            spots.push(Spot::of(&run, value));
            shared = basis(&run.settings, &run.source);
        }
        self.curve.set(Some(Curve {
            origin: Origin::Recording(None),
            basis: shared,
            spots,
            runs: Vec::new(),
        }));
        Ok(())
    }

    pub(super) async fn sweep_live(self) -> Done {
        let knob = self.knob.get();
        let subject = self.subject.get().ok_or("Choose a picture first.")?;
        let mut curve = Curve {
            origin: Origin::Live,
            basis: Basis::default(),
            spots: Vec::new(),
            runs: Vec::new(),
        };
        self.curve.set(None);
        let values = knob.values();
        let all = values.map(|value| self.with_common(knob.settings(value)));
        for together in all.chunks(if all[0].is_short() { all.len() } else { 1 }) {
            for run in subject.describe_all(self.model, together).await? {
                let run = self.scored(run).await?;
                curve.basis = basis(&run.settings, &run.source);
                curve.spots.push(Spot::of(&run, values[curve.runs.len()]));
                curve.runs.push(run);
                self.curve.set(Some(curve.clone()));
            }
        }
        Ok(())
    }

    /// A curve from a link has no texts to score, and so loses its scores.
    pub(super) async fn rescore_curve(self) -> Done {
        let Some(mut curve) = self.curve.get() else {
            return Ok(());
        };
        for (index, spot) in curve.spots.iter_mut().enumerate() {
            match curve.runs.get(index) {
                Some(run) => *spot = Spot::of(&self.scored(run.clone()).await?, spot.value),
                None => spot.by_reference = None,
            }
        }
        self.curve.set(Some(curve));
        Ok(())
    }

    /// Forgets a curve that would not go with new runs of `source`.
    pub(super) fn drop_other_curve(self, source: &Source) {
        let wanted = basis(&self.common.get(), source);
        self.curve.write().take_if(|curve| curve.basis != wanted);
    }

    pub(super) fn set_knob(self, knob: Knob) {
        if self.knob.get() != knob {
            self.knob.set(knob);
            self.curve.set(None);
        }
    }

    fn turn(self, knob: Knob) {
        self.set_knob(knob);
        let first = self.columns[0].finished();
        let is_recorded = first.is_some_and(|trial| trial.origin.is_recording());
        self.begin(
            Route::push,
            Box::pin(async move {
                if is_recorded {
                    self.sweep_recordings().await
                } else {
                    Ok(())
                }
            }),
        );
    }
}
