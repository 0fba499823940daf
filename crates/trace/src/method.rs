//! The decoding methods and their settings, declared once. The page's controls, the command
//! line's `--set`, the fields of a link and the table in `docs/methods.md` all come from here.

mod bases;

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::SettingsError;
pub use bases::*;

/// A way to choose the tokens of an answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    Greedy,
    Sample,
    #[default]
    Reverse,
    Posthoc,
    Lead,
    Vcd,
    Memvr,
    Sid,
    Dola,
}

/// Which values between its bounds a setting takes, and so which control suits it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Any number. `step` only suggests how far a slider moves.
    Number {
        step: f64,
    },
    Whole,
    /// 0 for off, 1 for on.
    Switch,
    /// The place of one of these names.
    Choice(&'static [&'static str]),
}

/// One knob of a method.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Setting {
    /// As in `--set KEY=VALUE`.
    pub key: &'static str,
    pub label: &'static str,
    pub help: &'static str,
    pub kind: Kind,
    pub min: f64,
    pub max: f64,
    pub default: f64,
}

pub const TAU: Setting = Setting {
    key: "tau",
    label: "Threshold τ",
    help: "A phrase is doubted when its ⟨UN⟩ probability is above this. Lower is stricter, and 1 doubts nothing.",
    kind: Kind::Number { step: 0.01 },
    min: 0.0,
    max: 1.0,
    default: 0.3,
};

pub const TEMPERATURE: Setting = Setting {
    key: "temperature",
    label: "Temperature",
    help: "0 always takes the likeliest token. Higher values give unlikely tokens more of a chance.",
    kind: Kind::Number { step: 0.05 },
    min: 0.0,
    max: 2.0,
    default: 0.0,
};

pub const TOP_K: Setting = Setting {
    key: "top_k",
    label: "Top-k",
    help: "Draw only among this many likeliest tokens. 0 sets no limit.",
    kind: Kind::Whole,
    min: 0.0,
    max: 1000.0,
    default: 0.0,
};

pub const TOP_P: Setting = Setting {
    key: "top_p",
    label: "Top-p",
    help: "Draw only among the likeliest tokens that together hold this much probability.",
    kind: Kind::Number { step: 0.01 },
    min: 0.01,
    max: 1.0,
    default: 1.0,
};

pub const LOCAL_ATTEMPTS: Setting = Setting {
    key: "local_attempts",
    label: "Attempts at a phrase",
    help: "After this many failures in a row, go back to the start of the sentence. The paper's K.",
    kind: Kind::Whole,
    min: 1.0,
    max: 50.0,
    default: 3.0,
};

pub const TOTAL_ATTEMPTS: Setting = Setting {
    key: "total_attempts",
    label: "Attempts in all",
    help: "After this many rewinds, stop at the next doubted phrase and say so. The paper's N.",
    kind: Kind::Whole,
    min: 0.0,
    max: 200.0,
    default: 50.0,
};

pub const TEMPERATURE_STEP: Setting = Setting {
    key: "temperature_step",
    label: "Temperature rise",
    help: "Each failure in a row adds this to the temperature, up to 0.5 in all. The paper's Δ.",
    kind: Kind::Number { step: 0.05 },
    min: 0.0,
    max: 0.5,
    default: 0.1,
};

pub const HINT: Setting = Setting {
    key: "hint",
    label: "Hint",
    help: "Add the rejected phrases to the question as a warning, as the paper does.",
    kind: Kind::Switch,
    min: 0.0,
    max: 1.0,
    default: 0.0,
};

pub const SECOND_ROUND: Setting = Setting {
    key: "second_round",
    label: "Second round",
    help: "If the first sentence fails, ask once more: whether the thing that the question names is there at all.",
    kind: Kind::Switch,
    min: 0.0,
    max: 1.0,
    default: 0.0,
};

pub const WHOLE_SENTENCES: Setting = Setting {
    key: "whole_sentences",
    label: "Whole sentences",
    help: "When the token budget runs out, end the last sentence early or else drop it. Off cuts at the budget exactly.",
    kind: Kind::Switch,
    min: 0.0,
    max: 1.0,
    default: 1.0,
};

/// The plain decoders give what any other program gives for the same budget.
const EXACT_CUT: Setting = Setting {
    default: 0.0,
    ..WHOLE_SENTENCES
};

const SAMPLING_TEMPERATURE: Setting = Setting {
    default: 0.7,
    ..TEMPERATURE
};

impl Method {
    pub const ALL: [Self; 9] = [
        Self::Greedy,
        Self::Sample,
        Self::Reverse,
        Self::Posthoc,
        Self::Lead,
        Self::Vcd,
        Self::Memvr,
        Self::Sid,
        Self::Dola,
    ];

    /// As in `--method NAME`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Greedy => "greedy",
            Self::Sample => "sample",
            Self::Reverse => "reverse",
            Self::Posthoc => "posthoc",
            Self::Lead => "lead",
            Self::Vcd => "vcd",
            Self::Memvr => "memvr",
            Self::Sid => "sid",
            Self::Dola => "dola",
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Greedy => "Greedy",
            Self::Sample => "Sampling",
            Self::Reverse => "Retrospective resampling",
            Self::Posthoc => "Delete afterwards",
            Self::Lead => "LEAD: blend when unsure",
            Self::Vcd => "VCD: contrast with noise",
            Self::Memvr => "MemVR: look again",
            Self::Sid => "SID: contrast with few patches",
            Self::Dola => "DoLa: contrast with an early block",
        }
    }

    pub fn help(self) -> &'static str {
        match self {
            Self::Greedy => "Always takes the likeliest token.",
            Self::Sample => "Draws each token at random, in proportion to its probability.",
            Self::Reverse => {
                "Checks each phrase as it closes, takes back a doubted one and tries again."
            }
            Self::Posthoc => "Writes everything, then deletes each sentence with a doubted phrase.",
            Self::Lead => {
                "While unsure, feeds the model a blend of its likely tokens in place of the chosen one."
            }
            Self::Vcd => {
                "Favours tokens that are likelier with the picture than with a noised copy of it."
            }
            Self::Memvr => {
                "When a middle block is unsure, has the next one look at the picture again."
            }
            Self::Sid => {
                "Favours tokens that are likelier with the whole picture than with its least attended patches."
            }
            Self::Dola => "Favours tokens that gained probability since an early block.",
        }
    }

    /// The method's settings, the most important first. See [`crate::Settings::declared`] too.
    pub fn settings(self) -> &'static [Setting] {
        match self {
            Self::Greedy => &[EXACT_CUT],
            Self::Sample => &[SAMPLING_TEMPERATURE, TOP_K, TOP_P, EXACT_CUT],
            Self::Reverse => &[
                TAU,
                TEMPERATURE,
                BASE,
                TOP_K,
                TOP_P,
                LOCAL_ATTEMPTS,
                TOTAL_ATTEMPTS,
                TEMPERATURE_STEP,
                HINT,
                SECOND_ROUND,
                WHOLE_SENTENCES,
            ],
            Self::Posthoc => &[TAU, TEMPERATURE, TOP_K, TOP_P, WHOLE_SENTENCES],
            Self::Lead => &[
                WINDOW,
                SWITCHES,
                ANCHOR,
                ANCHOR_WEIGHT,
                LOW_ENTROPY,
                HIGH_ENTROPY,
                TEMPERATURE,
                TOP_K,
                TOP_P,
                EXACT_CUT,
            ],
            Self::Vcd => &[
                VCD_ALPHA,
                BETA,
                NOISE_STEP,
                TEMPERATURE,
                TOP_K,
                TOP_P,
                EXACT_CUT,
            ],
            Self::Memvr => &[
                RATIO,
                UNCERTAINTY,
                FIRST_BLOCK,
                BLOCKS,
                TEMPERATURE,
                TOP_K,
                TOP_P,
                EXACT_CUT,
            ],
            Self::Sid => &[
                ALPHA,
                BETA,
                PATCHES,
                RANKING_BLOCK,
                TEMPERATURE,
                TOP_K,
                TOP_P,
                EXACT_CUT,
            ],
            Self::Dola => &[
                DOLA_BETA,
                FIRST_EXIT,
                EXITS,
                PENALTY,
                TEMPERATURE,
                TOP_K,
                TOP_P,
                EXACT_CUT,
            ],
        }
    }

    pub fn setting(self, key: &str) -> Option<&'static Setting> {
        self.settings().iter().find(|setting| setting.key == key)
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Method {
    type Err = SettingsError;

    fn from_str(name: &str) -> Result<Self, SettingsError> {
        let found = Self::ALL.into_iter().find(|method| method.name() == name);
        found.ok_or_else(|| SettingsError::UnknownMethod(name.to_owned()))
    }
}

impl Setting {
    pub fn allows(&self, value: f64) -> bool {
        let whole_enough = matches!(self.kind, Kind::Number { .. }) || value.fract() == 0.0;
        (self.min..=self.max).contains(&value) && whole_enough
    }

    /// The values it allows, in words.
    pub fn range(&self) -> String {
        match self.kind {
            Kind::Number { .. } => format!("a number from {} to {}", self.min, self.max),
            Kind::Whole => format!("a whole number from {} to {}", self.min, self.max),
            Kind::Switch => "on or off".to_owned(),
            Kind::Choice(names) => format!("one of {}", names.join(", ")),
        }
    }

    /// A value as a person would type it.
    pub fn show(&self, value: f64) -> String {
        match self.kind {
            Kind::Switch if value == 0.0 => "off".to_owned(),
            Kind::Switch => "on".to_owned(),
            Kind::Choice(names) if self.allows(value) => names[value as usize].to_owned(),
            _ => value.to_string(),
        }
    }

    /// Reads a typed value, without checking its range.
    pub(crate) fn parse(&self, text: &str) -> Option<f64> {
        match (self.kind, text) {
            (Kind::Switch, "on" | "true") => Some(1.0),
            (Kind::Switch, "off" | "false") => Some(0.0),
            (Kind::Choice(names), _) if names.contains(&text) => names
                .iter()
                .position(|name| *name == text)
                .map(|place| place as f64),
            _ => text.parse().ok(),
        }
    }
}
