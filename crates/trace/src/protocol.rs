//! What the page asks of a worker, and what comes back.
//!
//! A [`Call`] gets any number of [`Progress`] reports, then its answer or a [`Failure`]. To add
//! one, give it a line in `calls!` and an arm in the worker's `answer`.

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::evaluation::{self, Evaluate, ExportBoard, FindPicture, PlanRun, Planned};
use crate::{Event, Fingerprint, Run, Settings, Source, Verdict, score};

/// A request, tied to the type of its answer.
pub trait Call: Into<Request> {
    type Answer: Serialize + DeserializeOwned;
    const LANE: Lane;
}

/// Each lane is a worker of its own, and answers its calls in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lane {
    /// Holds the vision-language model.
    Model,
    /// Holds the text encoder, so that scoring neither needs the model nor waits for it.
    Scorer,
    /// Ends with its one call, which gives the memory of a large picture back.
    Once,
}

macro_rules! calls {
    ($($lane:ident: $call:ident -> $answer:ty,)*) => {
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        pub enum Request {
            $($call($call),)*
        }

        $(impl Call for $call {
            type Answer = $answer;
            const LANE: Lane = Lane::$lane;
        }

        impl From<$call> for Request {
            fn from(call: $call) -> Self {
                Self::$call(call)
            }
        })*
    };
}

calls! {
    Once: Prepare -> Vec<u8>,
    Once: ReadAdapter -> AdapterCard,
    Model: Load -> Loaded,
    Model: Adapt -> Loaded,
    Model: Tokenize -> [Vec<Vec<u8>>; 2],
    Model: Pace -> Timing,
    Model: Bench -> crate::Benchmark,
    Model: Caption -> Timing,
    Model: Sweep -> Vec<Vec<Event>>,
    Model: Check -> (),
    Model: Weigh -> Vec<crate::probe::Weight>,
    Model: Reproduce -> Verdict,
    Scorer: Score -> score::Score,
    Scorer: Evaluate -> score::Leaderboard,
    Scorer: ExportBoard -> String,
    Scorer: FindPicture -> Option<usize>,
    Scorer: PlanRun -> Planned,
}

impl Request {
    /// The large byte strings, which travel beside the JSON.
    pub fn buffers(&mut self) -> Vec<&mut Vec<u8>> {
        match self {
            Self::Prepare(call) => vec![&mut call.file],
            Self::ReadAdapter(call) => vec![&mut call.file],
            Self::Adapt(call) => call.file.iter_mut().collect(),
            Self::Caption(call) => vec![&mut call.picture.file],
            Self::Sweep(call) => vec![&mut call.picture.file],
            Self::Check(call) => vec![&mut call.picture.file],
            Self::Weigh(call) => vec![&mut call.picture.file],
            Self::Reproduce(call) => vec![&mut call.picture.file],
            Self::Evaluate(call) => evaluation::buffers(&mut call.inputs),
            Self::PlanRun(call) => evaluation::buffers(&mut call.labels),
            _ => Vec::new(),
        }
    }
}

/// Turns a user's picture file into the JPEG that the model is given and a link carries.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prepare {
    pub file: Vec<u8>,
}

/// Loads a model on the worker's device, downloading what is not stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Load {
    /// A name in [`crate::catalog`], or `owner/name` on the hub.
    pub model: String,
    /// "int8" or "f32".
    pub precision: String,
}

/// Checks that a file is an adapter, which takes no model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReadAdapter {
    pub file: Vec<u8>,
}

/// The model that an adapter was trained for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AdapterCard {
    pub model: String,
    pub model_hash: Fingerprint,
}

/// Loads the loaded model again, with this adapter merged in or with none. Image features are kept.
/// After a failure no model is loaded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Adapt {
    pub model: Load,
    pub file: Option<Vec<u8>>,
}

/// Gives the bytes of each token of two answers, as training splits them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tokenize {
    pub answers: [String; 2],
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Loaded {
    /// For the runs that it makes.
    pub source: Source,
    /// The default τ of whatever gives ⟨UN⟩, for [`Settings::resolved`].
    pub tau: Option<f64>,
    /// Why the model could not be stored, if so: the next visit will download it again.
    pub unstored: Option<String>,
}

/// Times a few tokens on a blank picture, to compare devices.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pace;

/// Runs the benchmark of `doubletake bench` on the loaded model, or on a small one if the GPU is
/// a software adapter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bench;

/// A picture to look at. The worker keeps the features of recent ones.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Input {
    /// Any picture file.
    pub file: Vec<u8>,
    /// Set for a gallery picture, whose features the site may have ready.
    pub in_gallery: bool,
}

/// Describes a picture, and reports each [`Event`]. Once stopped, it ends its run and succeeds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Caption {
    pub picture: Input,
    pub settings: Settings,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Timing {
    pub first_token_s: f64,
    /// Tokens after the first, discarded ones included.
    pub tokens_per_s: f64,
}

/// Describes a picture under several settings at once, none of which needs a second picture.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sweep {
    pub picture: Input,
    pub settings: Vec<Settings>,
}

/// Has the verifier judge a given text, and reports each [`Event`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Check {
    pub picture: Input,
    pub text: String,
}

/// Says for each token of an answer how much the picture mattered.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Weigh {
    pub picture: Input,
    pub prompt: String,
    pub tokens: Vec<u32>,
}

/// Makes a run again. [`Verdict::with_score`] extends the answer to its score.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reproduce {
    pub picture: Input,
    pub run: Box<Run>,
}

/// Gives a caption its HalFscore. The first use downloads [`crate::catalog::TEXT_ENCODER`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Score {
    pub caption: String,
    pub references: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(clippy::large_enum_variant, reason = "the larger one is the usual one")]
pub enum Progress {
    /// Bytes of a model, from the network or else from storage.
    Weights {
        done: u64,
        total: u64,
        downloading: bool,
    },
    /// Another tab is loading the same model, and this one will find it stored.
    Waiting,
    /// The page is timing both devices, which it does once.
    Comparing,
    Event(Event),
    /// Items of a long job.
    Items {
        done: usize,
        total: usize,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub kind: FailureKind,
    /// Names the cause, for the user to read.
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FailureKind {
    Stopped,
    /// Trying again resumes it.
    Download,
    /// The file is no picture that Rust can read, and the browser may have a try.
    Picture,
    /// The picture is damaged or too large.
    BadPicture,
    /// WebGPU failed, and the CPU may do.
    Gpu,
    /// The worker died, and with it any model that it held.
    Crashed,
    Other,
}

impl Failure {
    pub fn new(kind: FailureKind, message: impl ToString) -> Self {
        let message = message.to_string();
        Self { kind, message }
    }

    pub fn stopped() -> Self {
        Self::new(FailureKind::Stopped, "Stopped.")
    }
}

/// From the page, as JSON followed by [`Request::buffers`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ToWorker {
    Call(u32, Box<Request>),
    Stop(u32),
}

/// To the page, as JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(clippy::large_enum_variant, reason = "the larger one is the usual one")]
pub enum FromWorker {
    Progress(u32, Progress),
    /// The call's answer as JSON.
    Done(u32, Result<String, Failure>),
    /// A panic's message. The worker is of no more use.
    Panic(String),
}
