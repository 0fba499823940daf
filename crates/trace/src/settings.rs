//! Everything a user chooses for one run.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::method::{Method, Setting, TAU, WHOLE_SENTENCES};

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
    #[error("{method} has no setting called \"{key}\"; it has {}", keys(*method))]
    UnknownKey { method: Method, key: String },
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

fn keys(method: Method) -> String {
    let keys: Vec<_> = method.settings().iter().map(|s| s.key).collect();
    keys.join(", ")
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

    /// The chosen value, or else the method's default.
    pub fn get(&self, setting: &Setting) -> f64 {
        if let Some(&value) = self.values.get(setting.key) {
            return value;
        }
        // τ = 1 turns a method into its base decoder, down to where the budget cuts.
        if setting.key == WHOLE_SENTENCES.key && self.get(&TAU) == 1.0 {
            return 0.0;
        }
        self.method.setting(setting.key).unwrap_or(setting).default
    }

    pub fn is_on(&self, switch: &Setting) -> bool {
        self.get(switch) != 0.0
    }

    pub fn set(&mut self, key: &str, value: f64) -> Result<(), SettingsError> {
        self.check(key, value)?;
        self.values.insert(key.to_owned(), value);
        Ok(())
    }

    /// Applies `KEY=VALUE`.
    pub fn assign(&mut self, assignment: &str) -> Result<(), SettingsError> {
        let (key, text) = assignment
            .split_once('=')
            .ok_or_else(|| SettingsError::NotAnAssignment(assignment.to_owned()))?;
        let setting = self.declared(key.trim())?;
        let value = setting.parse(text.trim());
        self.set(
            setting.key,
            value.ok_or_else(|| out_of_range(setting, text))?,
        )
    }

    /// Changes the method, keeping the chosen values that the new one shares.
    pub fn set_method(&mut self, method: Method) {
        self.method = method;
        self.values.retain(|key, _| method.setting(key).is_some());
    }

    /// These settings with every default written out, as a run records them, so that it means
    /// the same after a default changes. `tau` is the default of the ⟨UN⟩ source in use.
    pub fn resolved(&self, tau: Option<f64>) -> Self {
        let mut resolved = self.clone();
        for setting in self.method.settings() {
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
        let setting = self.declared(key)?;
        if setting.allows(value) {
            Ok(())
        } else {
            Err(out_of_range(setting, &value.to_string()))
        }
    }

    fn declared(&self, key: &str) -> Result<&'static Setting, SettingsError> {
        self.method
            .setting(key)
            .ok_or_else(|| SettingsError::UnknownKey {
                method: self.method,
                key: key.to_owned(),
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
