//! Settings, events, runs and worker messages as plain data.

pub mod adapter;
pub mod batch;
pub mod catalog;
mod choice;
pub mod correction;
mod count;
pub mod evaluation;
mod event;
pub mod file;
mod fingerprint;
mod format;
pub mod link;
pub mod map;
pub mod method;
pub mod noise;
pub mod probe;
pub mod protocol;
pub mod recordings;
mod run;
pub mod score;
mod settings;
mod size;
pub mod sort;
mod speed;
mod verdict;
mod view;

pub use choice::{AdapterChoice, UnknownAdapter};
pub use event::{
    Alternative, Check, Cut, CutReason, Detail, End, EndReason, Event, Insight, Outcome, Rewind,
    RewindReason, Rival, Rule, Token,
};
pub use fingerprint::{Fingerprint, NotAHash};
pub use format::{FormatError, MAX_INFLATED, MAX_JPEG};
pub use method::{Method, Setting};
pub use run::{Picture, Run, Source};
pub use settings::{
    DEFAULT_MAX_TOKENS, DEFAULT_PROMPT, MAX_PROMPT, MAX_TOKENS, Settings, SettingsError,
};
pub use size::{FileTooLarge, SizeLimit};
pub use speed::{Benchmark, Speed};
pub use verdict::{Difference, Verdict};
pub use view::{Cause, Discarded, Passage, ShownPhrase, ShownToken, Speller, View};
