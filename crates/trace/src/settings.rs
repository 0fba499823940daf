//! Everything a user chooses for one run.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::method::{BASE, BASES, Method, NOISE_STEP, Setting, TAU, WHOLE_SENTENCES};

pub const DEFAULT_PROMPT: &str = "Describe this image in detail.";
pub const DEFAULT_MAX_TOKENS: usize = 128;
/// The largest token budget.
pub const MAX_TOKENS: usize = 2048;
/// The longest prompt, in characters.
pub const MAX_PROMPT: usize = 4000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub prompt: String,
    pub method: Method,
    /// The method's settings that were chosen, by key. The others keep their defaults.
    pub values: BTreeMap<String, f64>,
    pub seed: u64,
    /// The most tokens that the answer may keep.
    pub max_tokens: usize,
    /// Tokens that the answer must begin with: "continue from here". They are never taken back.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub prefix: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SettingsError {
    #[error("there is no method called \"{0}\"; the methods are {names}", names = Method::ALL.map(Method::name).join(", "))]
    UnknownMethod(String),
    #[error("{method} has no setting called \"{key}\"; it has {known}")]
    UnknownKey {
        method: Method,
        key: String,
        known: String,
    },
    #[error("{key} must be {range}, not \"{value}\"")]
    OutOfRange {
        key: &'static str,
        range: String,
        value: String,
    },
    #[error("expected KEY=VALUE, such as tau=0.2, not \"{0}\"")]
    NotAnAssignment(String),
    #[error("the token budget must be from 1 to {MAX_TOKENS}, not {0}")]
    Budget(usize),
    #[error("the prompt has {0} characters, and at most {MAX_PROMPT} are allowed")]
    LongPrompt(usize),
    #[error("the given beginning has {0} tokens, more than the token budget")]
    LongPrefix(usize),
}

impl Default for Settings {
    fn default() -> Self {
        Self::new(Method::default())
    }
}

impl Settings {
    pub fn new(method: Method) -> Self {
        Self {
            prompt: DEFAULT_PROMPT.to_owned(),
            method,
            values: BTreeMap::new(),
            seed: 0,
            max_tokens: DEFAULT_MAX_TOKENS,
            prefix: Vec::new(),
        }
    }

    /// The method that writes the tokens: under `reverse` its base, and otherwise the method itself.
    pub fn base(&self) -> Method {
        let chosen = self
            .values
            .get(BASE.key)
            .filter(|_| self.method == Method::Reverse);
        let base = chosen.and_then(|&place| BASES.get(place as usize));
        base.copied()
            .filter(|&base| base != Method::Greedy)
            .unwrap_or(self.method)
    }

    /// The settings that apply: the method's, then those that its base adds.
    pub fn declared(&self) -> impl Iterator<Item = &'static Setting> + use<> {
        let method = self.method;
        let added = self.base().settings().iter();
        let added = added.filter(move |setting| method.setting(setting.key).is_none());
        method.settings().iter().chain(added)
    }

    /// `None` for a method that has no threshold.
    pub fn tau(&self) -> Option<f64> {
        self.method.setting(TAU.key).map(|tau| self.get(tau))
    }

    /// Whether every token is given, as those of a caption to check are.
    pub fn is_dictated(&self) -> bool {
        self.prefix.len() == self.max_tokens
    }

    /// Whether the run may share a batch, whose cache gives every run the room of the longest.
    pub fn is_short(&self) -> bool {
        // A token has at least one byte.
        self.prompt.len() + self.max_tokens <= 400
    }

    /// How far the second picture is noised, if the run needs one.
    pub fn noise_step(&self) -> Option<usize> {
        (self.base() == Method::Vcd).then(|| self.get(&NOISE_STEP) as usize)
    }

    /// The chosen value, or else the method's default.
    pub fn get(&self, setting: &Setting) -> f64 {
        if let Some(&value) = self.values.get(setting.key) {
            return value;
        }
        // τ = 1 turns a method into its base decoder, down to where the budget cuts.
        if setting.key == WHOLE_SENTENCES.key && self.get(&TAU) == 1.0 {
            return 0.0;
        }
        self.find(setting.key).unwrap_or(setting).default
    }

    pub fn is_on(&self, switch: &Setting) -> bool {
        self.get(switch) != 0.0
    }

    pub fn set(&mut self, key: &str, value: f64) -> Result<(), SettingsError> {
        self.check(key, value)?;
        self.change(|settings| _ = settings.values.insert(key.to_owned(), value));
        Ok(())
    }

    /// Applies each `KEY=VALUE`. The base goes first, since it decides which other keys there are.
    pub fn assign_all(&mut self, assignments: &[impl AsRef<str>]) -> Result<(), SettingsError> {
        let is_base = |text: &&str| text.split('=').next().map(str::trim) == Some(BASE.key);
        let (base, rest): (Vec<_>, Vec<_>) =
            assignments.iter().map(AsRef::as_ref).partition(is_base);
        base.into_iter()
            .chain(rest)
            .try_for_each(|text| self.assign(text))
    }

    /// Applies `KEY=VALUE`.
    pub fn assign(&mut self, assignment: &str) -> Result<(), SettingsError> {
        let (key, text) = assignment
            .split_once('=')
            .ok_or_else(|| SettingsError::NotAnAssignment(assignment.to_owned()))?;
        let setting = self.known(key.trim())?;
        let value = setting.parse(text.trim());
        self.set(
            setting.key,
            value.ok_or_else(|| out_of_range(setting, text))?,
        )
    }

    /// Changes the method, keeping the chosen values that the new one shares.
    pub fn set_method(&mut self, method: Method) {
        self.change(|settings| settings.method = method);
    }

    /// Then drops the values that no longer apply. A base takes its own along when it goes, since
    /// VCD's α and β are no guide to SID's or DoLa's.
    fn change(&mut self, change: impl FnOnce(&mut Self)) {
        let base = self.base();
        change(self);
        let is_same_base = self.base() == base;
        let keys = self.declared().map(|setting| setting.key);
        let keys: Vec<_> = keys
            .filter(|key| is_same_base || Method::Reverse.setting(key).is_some())
            .collect();
        self.values.retain(|key, _| keys.contains(&key.as_str()));
    }

    /// These settings with every default written out, as a run records them, so that it means
    /// the same after a default changes. `tau` is the default of the ⟨UN⟩ source in use.
    pub fn resolved(&self, tau: Option<f64>) -> Self {
        let mut resolved = self.clone();
        for setting in self.declared() {
            let default = tau.filter(|_| setting.key == TAU.key);
            let default = default.unwrap_or_else(|| resolved.get(setting));
            resolved
                .values
                .entry(setting.key.to_owned())
                .or_insert(default);
        }
        resolved
    }

    /// Checks every range. Call it on settings that were read from outside.
    pub fn validate(&self) -> Result<(), SettingsError> {
        let prompt_length = self.prompt.chars().count();
        if prompt_length > MAX_PROMPT {
            return Err(SettingsError::LongPrompt(prompt_length));
        }
        if !(1..=MAX_TOKENS).contains(&self.max_tokens) {
            return Err(SettingsError::Budget(self.max_tokens));
        }
        if self.prefix.len() > self.max_tokens {
            return Err(SettingsError::LongPrefix(self.prefix.len()));
        }
        self.values
            .iter()
            .try_for_each(|(key, &value)| self.check(key, value))
    }

    fn check(&self, key: &str, value: f64) -> Result<(), SettingsError> {
        let setting = self.known(key)?;
        if setting.allows(value) {
            Ok(())
        } else {
            Err(out_of_range(setting, &value.to_string()))
        }
    }

    fn find(&self, key: &str) -> Option<&'static Setting> {
        self.declared().find(|setting| setting.key == key)
    }

    fn known(&self, key: &str) -> Result<&'static Setting, SettingsError> {
        self.find(key).ok_or_else(|| {
            let keys: Vec<_> = self.declared().map(|setting| setting.key).collect();
            SettingsError::UnknownKey {
                method: self.method,
                key: key.to_owned(),
                known: keys.join(", "),
            }
        })
    }
}

fn out_of_range(setting: &Setting, value: &str) -> SettingsError {
    SettingsError::OutOfRange {
        key: setting.key,
        range: setting.range(),
        value: value.to_owned(),
    }
}
