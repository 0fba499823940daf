//! Gradient descent over the samples: shuffled batches, a thread a sample, and a checkpoint to resume from.

use std::f64::consts::PI;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use models::Adapter;
use models::adapter::Card;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use serde::Serialize;
use trace::Fingerprint;

use super::checkpoint::Checkpoint;
use super::loss::Loss;
use super::{MAX_ROWS, Packed, Sample, Shape, Student, Unchanged};
use crate::Library;

/// The share of the steps over which the rate rises.
const WARM_UP: f64 = 0.03;
/// The longest that a batch's gradient may be.
const CLIP: f32 = 1.0;
/// How many samples keep their [`Unchanged`] from one epoch to the next, at up to 4 MB each.
const REMEMBERED: usize = 1000;
/// Training runs this many times as long as the last checkpoint took to write before the next.
const SAVING_PAUSE: u32 = 100;

#[derive(Clone, Debug, Serialize)]
pub struct Plan {
    pub recipe: &'static str,
    pub shape: Shape,
    pub loss: Loss,
    pub epochs: usize,
    /// Samples a step.
    pub batch: usize,
    /// The highest learning rate.
    pub rate: f64,
    pub seed: u64,
    /// The default threshold of an adapter with tags.
    pub tau: Option<f64>,
}

/// A step that has been taken.
pub struct Step {
    /// From 1.
    pub number: usize,
    pub of: usize,
    pub loss: f32,
}

pub struct Trained {
    pub adapter: Adapter,
    pub samples: usize,
    /// Samples left out for having more than [`MAX_ROWS`] tokens.
    pub too_long: usize,
    /// The steps that an earlier run had taken.
    pub resumed: usize,
    pub losses: Vec<f32>,
}

/// Keeps its checkpoint in `folder`, under a name that all its inputs decide.
pub async fn fit(
    library: &Library<'_>,
    samples: Vec<Sample>,
    plan: &Plan,
    folder: Option<&Path>,
    mut report: impl FnMut(Step),
) -> Result<Trained> {
    let engine = library.engine;
    let student = Student::new(engine, plan.shape, plan.loss);
    let pack = |sample: Sample| (Packed::new(&sample.texts), sample);
    let (mut samples, too_long): (Vec<_>, Vec<_>) =
        (samples.into_iter().map(pack)).partition(|(packed, _)| packed.rows.len() <= MAX_ROWS);
    let too_long = too_long.len();
    samples.retain(|(packed, _)| !plan.loss.terms(&packed.weights).needed().is_empty());
    match (samples.len(), too_long) {
        (0, 0) => bail!("there is nothing to learn from in this data; use more of it"),
        (0, _) => bail!("every sample is longer than the limit of {MAX_ROWS} tokens"),
        _ => {}
    }
    let name = encode_pictures(library, &samples, plan).await?;
    let path = folder.map(|folder| folder.join(name.to_string()));

    let mut random = ChaCha8Rng::seed_from_u64(plan.seed);
    let parameters = student.first_parameters(&mut random)?;
    let saved = (path.as_ref()).and_then(|path| Checkpoint::load(path, parameters.len()));
    let mut state = saved.unwrap_or_else(|| Checkpoint::new(parameters));
    let mut batches = Vec::new();
    for _ in 0..plan.epochs {
        let mut order: Vec<usize> = (0..samples.len()).collect();
        order.shuffle(&mut random);
        batches.extend(order.chunks(plan.batch).map(<[usize]>::to_vec));
    }
    let remembered = if plan.epochs > 1 { REMEMBERED } else { 0 };
    let unchanged: Vec<_> = (0..remembered).map(|_| Unchanged::default()).collect();

    let (resumed, mut last_saved, mut pause) = (state.losses.len(), Instant::now(), Duration::ZERO);
    for (index, batch) in batches.iter().enumerate().skip(resumed) {
        let mut jobs = Vec::new();
        for &at in batch {
            let (packed, sample) = &samples[at];
            // Features take 150 KB a picture, so they stay on disk between steps.
            let features = library
                .features
                .of_tile(engine, &sample.picture.tile()?)
                .await?;
            jobs.push((student.opening(&features), packed, unchanged.get(at)));
        }
        let (loss, gradient) = mean_gradient(&student, plan, &state.parameters, &jobs)?;
        state.step(loss, &gradient, rate(plan.rate, index, batches.len()));
        if let Some(path) = path.as_ref().filter(|_| last_saved.elapsed() >= pause) {
            let start = Instant::now();
            state.save(path)?;
            (last_saved, pause) = (Instant::now(), start.elapsed() * SAVING_PAUSE);
        }
        report(Step {
            number: index + 1,
            of: batches.len(),
            loss,
        });
    }
    // It stays, so that a run whose adapter could not be written is not lost.
    path.as_ref().map(|path| state.save(path)).transpose()?;

    let (updates, tags) = student.export(&state.parameters);
    let card = Card {
        recipe: plan.recipe.to_owned(),
        model: engine.source().model.clone(),
        model_sha256: engine.sha256().to_owned(),
        tau: plan.tau,
    };
    Ok(Trained {
        adapter: Adapter {
            card,
            updates,
            tags,
            verifier: None,
        },
        samples: samples.len(),
        too_long,
        resumed,
        losses: state.losses,
    })
}

/// Fills the feature cache, so that a bad picture shows before the first step. Returns a name for the run.
async fn encode_pictures(
    library: &Library<'_>,
    samples: &[(Packed, Sample)],
    plan: &Plan,
) -> Result<Fingerprint> {
    let plan = Plan {
        tau: None,
        ..plan.clone()
    };
    let mut inputs = serde_json::to_vec(&plan)?;
    for (index, (_, sample)) in samples.iter().enumerate() {
        let tile = sample.picture.tile()?;
        library.features.of_tile(library.engine, &tile).await?;
        inputs.extend(library.engine.features_key(&tile).0);
        inputs.extend(Fingerprint::of(&serde_json::to_vec(&sample.texts)?).0);
        (library.progress)("Encoding pictures", index + 1, samples.len());
    }
    Ok(Fingerprint::of(&inputs))
}

/// A sample's opening and texts, and what is kept of it between epochs.
type Job<'a> = (Vec<f32>, &'a Packed, Option<&'a Unchanged>);

/// A batch's mean loss and its clipped gradient. The sum has a fixed order, whatever the threads.
fn mean_gradient(
    student: &Student,
    plan: &Plan,
    parameters: &[f32],
    jobs: &[Job],
) -> Result<(f32, Vec<f32>)> {
    let work = |(opening, packed, kept): &Job| {
        let fresh = Unchanged::default();
        student.gradient(parameters, opening, packed, kept.unwrap_or(&fresh))
    };
    let results: Vec<_> = std::thread::scope(|scope| {
        let shares = jobs.chunks(jobs.len().div_ceil(kernels::threads::count()));
        let spawn = |jobs: &'_ [_]| -> Vec<_> { jobs.iter().map(work).collect() };
        let threads: Vec<_> = shares
            .map(|jobs| scope.spawn(move || spawn(jobs)))
            .collect();
        let joined = threads.into_iter().map(|thread| thread.join());
        joined
            .flat_map(|results| results.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    });
    let counts = jobs.iter().map(|job| plan.loss.terms(&job.1.weights).count);
    let count: f32 = counts.sum();
    let (mut loss, mut gradient) = (0.0, vec![0.0; parameters.len()]);
    for (total, part) in results {
        loss += total / count;
        for (sum, value) in gradient.iter_mut().zip(part) {
            *sum += value / count;
        }
    }
    if let Some(fault) = kernels::fault() {
        bail!("the GPU failed: {fault}");
    }
    let length = gradient.iter().map(|x| x * x).sum::<f32>().sqrt();
    ensure!(
        loss.is_finite() && length.is_finite(),
        "training diverged; use a lower --rate"
    );
    gradient
        .iter_mut()
        .for_each(|x| *x /= (length / CLIP).max(1.0));
    Ok((loss, gradient))
}

/// Rises evenly, then falls along a cosine.
fn rate(highest: f64, step: usize, steps: usize) -> f64 {
    let rise = (step + 1) as f64 / (WARM_UP * steps as f64).ceil();
    highest * rise.min(1.0) * (1.0 + (PI * step as f64 / steps as f64).cos()) / 2.0
}
