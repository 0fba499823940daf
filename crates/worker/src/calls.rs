//! Answers each of the page's calls.

use engine::{Engine, Features, Processor, Scoring};
use serde::Serialize;
use trace::protocol::{
    AdapterCard, Caption, Failure, FailureKind, Input, Load, Loaded, Progress, Request, Timing,
};
use trace::{DEFAULT_PROMPT, End, EndReason, Event, Settings};
use web_time::Instant;

use crate::caller::{Caller, Error};
use crate::{
    download::Places,
    evaluate,
    pictures::{Pictures, Subject},
};

/// Enough to time a device, and few enough for one that takes 100 ms a readback.
const PACE_TOKENS: usize = 8;

pub struct State {
    places: Places,
    processor: Option<Processor>,
    engine: Option<Engine>,
    pictures: Pictures,
    scoring: Scoring,
}

impl State {
    pub fn new(places: Places) -> Self {
        Self {
            places,
            processor: None,
            engine: None,
            pictures: Pictures::default(),
            scoring: Scoring::default(),
        }
    }

    /// The answer as JSON.
    pub async fn answer(&mut self, request: Request, caller: &Caller) -> Result<String, Error> {
        let pause = async || caller.pause().await;
        let report = |event| caller.report(Progress::Event(event));
        match request {
            Request::Prepare(call) => json(crate::pictures::prepare(&call.file)?),
            Request::ReadAdapter(call) => {
                let card = models::Adapter::open(&call.file)
                    .map_err(Error::other)?
                    .card;
                json(AdapterCard {
                    model: card.model,
                    model_hash: card.model_sha256.parse().unwrap_or_default(),
                })
            }
            Request::Load(call) => {
                self.pictures = Pictures::default();
                json(self.load(call, None, caller).await?)
            }
            Request::Adapt(call) => json(self.load(call.model, call.file, caller).await?),
            Request::Tokenize(call) => {
                let vocabulary = self.engine()?.vocabulary();
                let split = |answer: &String| {
                    let tokens = vocabulary.encode_answer(answer)?.into_iter();
                    Ok(tokens.map(|token| vocabulary.bytes(token)).collect())
                };
                let tokens: Result<Vec<Vec<_>>, models::Error> =
                    call.answers.iter().map(split).collect();
                json(tokens.map_err(Error::other)?)
            }
            Request::Pace(_) => {
                let speed = self.engine()?.speed(PACE_TOKENS, pause).await?;
                json(Timing {
                    first_token_s: speed.first_token_s,
                    tokens_per_s: speed.tokens_per_s,
                })
            }
            Request::Bench(_) => {
                let processor = self.processor().await?;
                json(match self.engine.as_ref().filter(|_| !processor.software) {
                    Some(engine) => engine.benchmark(&processor, pause).await?,
                    None => engine::benchmark_random(&processor, false, pause).await?,
                })
            }
            Request::Caption(call) => json(self.caption(call, caller).await?),
            Request::Sweep(call) => {
                let features = self
                    .features(Subject::Picture(&call.picture, None), caller)
                    .await?;
                json(
                    self.engine()?
                        .captions(&features, &call.settings, pause)
                        .await?,
                )
            }
            Request::Check(call) => {
                let features = self
                    .features(Subject::Picture(&call.picture, None), caller)
                    .await?;
                json(
                    self.engine()?
                        .check(&features, DEFAULT_PROMPT, &call.text, report, pause)
                        .await?,
                )
            }
            Request::Weigh(call) => {
                let pictures = [
                    self.features(Subject::Picture(&call.picture, None), caller)
                        .await?,
                    self.features(Subject::Blank, caller).await?,
                ];
                json(
                    self.engine()?
                        .weigh(pictures, &call.prompt, &call.tokens, pause)
                        .await?,
                )
            }
            Request::Reproduce(call) => {
                let features = self
                    .for_run(&call.picture, &call.run.settings, caller)
                    .await?;
                json(
                    self.engine()?
                        .reproduce(&features, &call.run, pause)
                        .await?,
                )
            }
            Request::Score(call) => {
                let encoder = async || self.places.text_encoder(caller).await;
                json(
                    self.scoring
                        .score(&call.caption, &call.references, encoder)
                        .await?,
                )
            }
            Request::Evaluate(call) => {
                let encoder = async || self.places.text_encoder(caller).await;
                let count = |done, total| caller.report(Progress::Items { done, total });
                json(self.scoring.evaluate(&call.inputs, encoder, count).await?)
            }
            Request::ExportBoard(call) => json(score::export::export(&call.board, call.form)),
            Request::FindPicture(call) => json(evaluate::find_picture(call)),
            Request::PlanRun(call) => json(evaluate::plan_run(call).map_err(Error::other)?),
        }
    }

    fn engine(&self) -> Result<&Engine, Error> {
        self.engine
            .as_ref()
            .ok_or_else(|| Error::other("no model is loaded"))
    }

    /// Each worker has one kind of device, which it opens when first needed.
    async fn processor(&mut self) -> Result<Processor, Error> {
        let processor = match self.processor.take() {
            Some(processor) => processor,
            None if cfg!(feature = "gpu") => Processor::gpu()
                .await
                .map_err(|error| Error(Failure::new(FailureKind::Gpu, error)))?,
            None => Processor::cpu(),
        };
        Ok(self.processor.insert(processor).clone())
    }

    async fn load(
        &mut self,
        call: Load,
        adapter: Option<Vec<u8>>,
        caller: &Caller,
    ) -> Result<Loaded, Error> {
        self.engine = None;
        // The device first, so that a GPU that fails its test costs no download.
        let device = self.processor().await?.device;
        let fetched = self
            .places
            .model(&call.model, &call.precision, caller)
            .await?;
        let engine = Engine::new(fetched.checkpoint, adapter.as_deref(), &device)?;
        let engine = self.engine.insert(engine);
        Ok(Loaded {
            source: engine.source().clone(),
            tau: engine.tau(),
            unstored: fetched.unstored,
        })
    }

    /// All that a run with these settings looks at.
    async fn for_run(
        &mut self,
        picture: &Input,
        settings: &Settings,
        caller: &Caller,
    ) -> Result<Features, Error> {
        let encode = async |step| self.features(Subject::Picture(picture, step), caller).await;
        Features::for_run(settings, encode).await
    }

    async fn features(&mut self, subject: Subject<'_>, caller: &Caller) -> Result<Features, Error> {
        let engine = self
            .engine
            .as_ref()
            .ok_or_else(|| Error::other("no model is loaded"))?;
        self.pictures
            .features(engine, subject, &self.places.site, caller)
            .await
    }

    async fn caption(&mut self, call: Caption, caller: &Caller) -> Result<Timing, Error> {
        let start = Instant::now();
        let settings = self.engine()?.resolve(&call.settings)?;
        let features = match self.for_run(&call.picture, &settings, caller).await {
            Err(Error(Failure {
                kind: FailureKind::Stopped,
                ..
            })) => {
                caller.report(Progress::Event(Event::End(End {
                    reason: EndReason::Stopped,
                    decoder_steps: 0,
                })));
                return Ok(Timing::default());
            }
            features => features?,
        };
        let mut times = Vec::new();
        let report = |event| {
            if matches!(event, Event::Token(_)) {
                times.push(start.elapsed().as_secs_f64());
            }
            caller.report(Progress::Event(event));
        };
        self.engine()?
            .caption(&features, &settings, report, async || caller.pause().await)
            .await?;
        // A given prefix is read in one pass, so its tokens would flatter the rate.
        Ok(timing(
            times.get(settings.prefix.len()..).unwrap_or_default(),
        ))
    }
}

/// From the seconds at which the tokens came.
fn timing(times: &[f64]) -> Timing {
    let tokens_per_s = match times {
        [first, .., last] if last > first => (times.len() - 1) as f64 / (last - first),
        _ => 0.0,
    };
    Timing {
        first_token_s: times.first().copied().unwrap_or_default(),
        tokens_per_s,
    }
}

fn json(answer: impl Serialize) -> Result<String, Error> {
    serde_json::to_string(&answer).map_err(Error::other)
}
