//! A loaded vision-language model with its verifier, and what can be done with one picture.

use burn::tensor::Device;
use models::adapter::TagHead;
use models::smolvlm::{Config, Decoder, SmolVlm};
use models::verifier::Card;
use models::{Adapter, Verifier, Vocabulary, Weights};
use trace::adapter::{AdapterId, Tag};
use trace::noise::Noise;
use trace::probe::Weight;
use trace::{Event, Fingerprint, Settings, Source};

use crate::{Batch, Error, Features, Session, Shown};

/// The heads that come with the product. Each names the weights that it was trained for.
const VERIFIERS: [&[u8]; 2] = [
    include_bytes!("../verifiers/SmolVLM-256M-Instruct.safetensors"),
    include_bytes!("../verifiers/SmolVLM-500M-Instruct.safetensors"),
];

/// Raise this when a change to the encoder or its kernels alters any bit of the features.
const FEATURES_VERSION: u32 = 1;

/// The files of a model.
pub struct Checkpoint {
    pub name: String,
    /// Of the original `model.safetensors`, in hex.
    pub sha256: String,
    /// `config.json`
    pub config: Vec<u8>,
    /// `tokenizer.json`
    pub tokenizer: Vec<u8>,
    pub weights: Weights,
}

impl Checkpoint {
    fn merge(&mut self, file: &[u8]) -> Result<Adapter, Error> {
        let adapter = Adapter::open(file)?;
        if adapter.card.model_sha256 != self.sha256 {
            return Err(Error::WrongAdapter {
                trained_for: adapter.card.model,
                model: self.name.clone(),
            });
        }
        for (layer, update) in &adapter.updates {
            self.weights.merge(layer, update)?;
        }
        Ok(adapter)
    }
}

/// The answer of a pause hook. Long jobs await the hook between their parts, which lets a web
/// worker read its messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Continue,
    Stop,
}

/// The pause hook that never stops.
pub async fn go_on() -> Flow {
    Flow::Continue
}

/// What gives ⟨UN⟩.
enum Doubter {
    Head(Box<Verifier>),
    Tags { head: TagHead, tau: f64 },
}

pub struct Engine {
    pub(crate) model: SmolVlm,
    pub(crate) vocabulary: Vocabulary,
    doubter: Option<Doubter>,
    sha256: String,
    source: Source,
}

impl Engine {
    /// Moves the model to `device`, with the verifier that ships for it, if one does. `adapter` is
    /// a file that a recipe of `doubletake train` wrote, to merge in.
    pub fn new(
        mut checkpoint: Checkpoint,
        adapter: Option<&[u8]>,
        device: &Device,
    ) -> Result<Self, Error> {
        let merged = adapter.map(|file| checkpoint.merge(file)).transpose()?;
        let config = Config::parse(&checkpoint.config)?;
        let mut engine = Self {
            source: Source {
                model: checkpoint.name,
                model_hash: checkpoint.sha256.parse().unwrap_or_default(),
                verifier_hash: None,
                adapter: None,
                device: if *device == Device::flex() {
                    "cpu"
                } else {
                    "gpu"
                }
                .into(),
                precision: checkpoint.weights.precision().name().into(),
            },
            sha256: checkpoint.sha256,
            vocabulary: Vocabulary::new(&checkpoint.tokenizer, config.text_config.vocab_size)?,
            model: SmolVlm::new(config, checkpoint.weights, device)?,
            doubter: None,
        };
        for file in VERIFIERS {
            if Card::read(file)?.model_sha256 == engine.sha256 {
                engine.set_verifier(file)?;
            }
        }
        if let Some((adapter, file)) = merged.zip(adapter) {
            engine.adopt(adapter, Fingerprint::of(file))?;
        }
        Ok(engine)
    }

    /// Names an adapter that has been merged, and takes ⟨UN⟩ from it if it has its own.
    fn adopt(&mut self, adapter: Adapter, hash: Fingerprint) -> Result<(), Error> {
        self.source.adapter = Some(AdapterId {
            recipe: adapter.card.recipe,
            hash,
            writes_tags: adapter.tags.is_some(),
        });
        if let Some((head, tau)) = adapter.tags.zip(adapter.card.tau) {
            if head.width() != self.config().text_config.hidden_size {
                return Err(models::Error::Adapter("its tags do not fit the model".into()).into());
            }
            self.doubter = Some(Doubter::Tags { head, tau });
            self.source.verifier_hash = None;
        }
        adapter
            .verifier
            .map_or(Ok(()), |file| self.set_verifier(&file))
    }

    /// Takes the file that `doubletake train verifier` writes.
    pub fn set_verifier(&mut self, file: &[u8]) -> Result<(), Error> {
        if self.tags().is_some() {
            return Err(Error::OwnDoubts);
        }
        let verifier = Verifier::open(file)?;
        if verifier.card.model_sha256 != self.sha256 {
            return Err(Error::WrongVerifier {
                trained_for: verifier.card.model,
                model: self.source.model.clone(),
            });
        }
        self.doubter = Some(Doubter::Head(Box::new(verifier)));
        self.source.verifier_hash = Some(Fingerprint::of(file));
        Ok(())
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    /// Of the original `model.safetensors`, in hex.
    pub fn sha256(&self) -> &str {
        &self.sha256
    }

    pub fn config(&self) -> &Config {
        &self.model.config
    }

    pub fn vocabulary(&self) -> &Vocabulary {
        &self.vocabulary
    }

    pub fn decoder(&self) -> &Decoder {
        &self.model.decoder
    }

    pub(crate) fn tags(&self) -> Option<&TagHead> {
        match &self.doubter {
            Some(Doubter::Tags { head, .. }) => Some(head),
            _ => None,
        }
    }

    /// The default threshold of whatever gives ⟨UN⟩, if anything does.
    pub fn tau(&self) -> Option<f64> {
        Some(match self.doubter.as_ref()? {
            Doubter::Head(verifier) => verifier.card.tau,
            Doubter::Tags { tau, .. } => *tau,
        })
    }

    /// The states that ⟨UN⟩ is read from, each as the number of blocks before it.
    pub fn taps(&self) -> Vec<usize> {
        match &self.doubter {
            Some(Doubter::Head(verifier)) => verifier.card.taps.clone(),
            Some(Doubter::Tags { .. }) => vec![self.config().text_config.num_hidden_layers],
            None => Vec::new(),
        }
    }

    /// ⟨UN⟩ for a [`Session::verifier_input`], which begins with the states.
    pub fn un(&self, input: &[f32]) -> Result<f32, Error> {
        match &self.doubter {
            Some(Doubter::Head(verifier)) => Ok(verifier.un(input)?),
            Some(Doubter::Tags { head, .. }) => {
                Ok(head.chances(&input[..head.width()])[Tag::Unconfident as usize])
            }
            None => Err(Error::NoVerifier(self.source.model.clone())),
        }
    }

    /// Checks settings and writes out their defaults, the verifier's τ included, as a run records them.
    pub fn resolve(&self, settings: &Settings) -> Result<Settings, Error> {
        settings.validate()?;
        let settings = settings.resolved(self.tau());
        // Without this the method would doubt nothing, and seem to have found nothing wrong.
        if settings.tau().is_some_and(|tau| tau < 1.0) && self.doubter.is_none() {
            return Err(Error::NoVerifier(self.source.model.clone()));
        }
        Ok(settings)
    }

    /// Runs the image encoder. A stop is [`Error::Stopped`].
    pub async fn encode(
        &self,
        shown: impl Into<Shown<'_>>,
        mut pause: impl AsyncFnMut() -> Flow,
    ) -> Result<Features, Error> {
        let pause = async || match pause().await {
            Flow::Continue => Ok(()),
            Flow::Stop => Err(Error::Stopped),
        };
        let Shown { tile, noise_step } = shown.into();
        let noise = noise_step.map(Noise::at);
        let disturb = |value, index| noise.map_or(value, |noise| noise.apply(value, index));
        Ok(Features::new(
            self.model.vision.encode(tile, disturb, pause).await?,
        ))
    }

    /// A name under which to keep this model's features of a tile.
    pub fn features_key<'a>(&self, shown: impl Into<Shown<'a>>) -> Fingerprint {
        let Shown { tile, noise_step } = shown.into();
        let noise = noise_step
            .map(|step| format!(" {step}"))
            .unwrap_or_default();
        let model = format!(
            "{FEATURES_VERSION} {} {}{noise}",
            self.sha256, self.source.precision
        );
        Fingerprint::of(&[model.as_bytes(), tile.pixels()].concat())
    }

    /// Reads [`Features::as_bytes`], if they have this model's size.
    pub fn read_features(&self, bytes: &[u8]) -> Option<Features> {
        let size = self.config().image_tokens() * self.config().text_config.hidden_size;
        (bytes.len() == size * size_of::<f32>())
            .then(|| Features::new(bytemuck::pod_collect_to_vec(bytes)))
    }

    /// Answers the settings' prompt about a picture. A stop ends the events in the ordinary way.
    /// If the settings have a noise step, the noised picture must be [`Features::beside`] it.
    pub async fn caption(
        &self,
        features: &Features,
        settings: &Settings,
        on_event: impl FnMut(Event),
        pause: impl AsyncFnMut() -> Flow,
    ) -> Result<(), Error> {
        self.with_session(features, pause, async |session| {
            session.caption(settings, on_event).await
        })
        .await
    }

    /// The events of [`Self::caption`] for each of `settings`. The runs share the decoder's passes.
    pub async fn captions(
        &self,
        features: &Features,
        settings: &[Settings],
        pause: impl AsyncFnMut() -> Flow,
    ) -> Result<Vec<Vec<Event>>, Error> {
        let (batch, mut runs) = (Batch::new(self), vec![Vec::new(); settings.len()]);
        let job = async |(settings, events): (&Settings, &mut Vec<Event>)| {
            let mut session = batch.session(features.clone());
            session.caption(settings, |event| events.push(event)).await
        };
        let jobs = settings.iter().zip(&mut runs).map(job);
        batch.run(jobs, pause, |outcome| outcome).await?;
        Ok(runs)
    }

    /// Gives the events of any text, as if the model had written it in answer to `prompt`.
    pub async fn check(
        &self,
        features: &Features,
        prompt: &str,
        text: &str,
        on_event: impl FnMut(Event),
        pause: impl AsyncFnMut() -> Flow,
    ) -> Result<(), Error> {
        self.with_session(features, pause, async |session| {
            session.check(prompt, text, on_event).await
        })
        .await
    }

    /// Says how likely each token of an answer to `prompt` is with a picture, and with the blank one.
    pub async fn weigh(
        &self,
        [picture, blank]: [Features; 2],
        prompt: &str,
        tokens: &[u32],
        pause: impl AsyncFnMut() -> Flow,
    ) -> Result<Vec<Weight>, Error> {
        self.with_session(&picture.beside(blank), pause, async |session| {
            Ok(decode::weigh(session, prompt, tokens).await?)
        })
        .await
    }

    /// Runs one job that steps the model on a picture.
    pub async fn with_session<T>(
        &self,
        features: &Features,
        pause: impl AsyncFnMut() -> Flow,
        job: impl AsyncFnOnce(&mut Session) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let (batch, mut result) = (Batch::new(self), None);
        let job = async { job(&mut batch.session(features.clone())).await };
        let keep = |output| {
            result = Some(output);
            Ok::<(), Error>(())
        };
        batch.run([job], pause, keep).await?;
        result.expect("the batch ran its one job")
    }
}
