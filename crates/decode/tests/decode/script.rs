//! A model that says what a test tells it to.

use std::hash::{DefaultHasher, Hash, Hasher};

use doubletake_decode::{Input, Model, ModelError, Output, Row, Sight};
use trace::{Event, Method, Settings, View};

const END: u32 = 0;
/// The logit of a token that the script does not offer.
const NEVER: f32 = -30.0;

/// Given the question and the words so far, the weight of each next word. "" ends the answer.
type Next = Box<dyn Fn(&str, &[&'static str]) -> Vec<(&'static str, f32)>>;

pub struct Script {
    vocabulary: Vec<&'static str>,
    next: Next,
    /// ⟨UN⟩ after a text with each of these endings. It is 0.01 after any other.
    pub doubts: Vec<(&'static str, f32)>,
    pub has_verifier: bool,
    /// Moves every logit by up to this much, as other hardware would.
    pub noise: f32,
    /// Passes to allow before cancelling.
    pub patience: usize,
    /// Every question asked.
    pub questions: Vec<String>,
    /// The number of rows in each pass.
    pub passes: Vec<usize>,
    /// What the second branch and the middle one of the early exits expect, where that differs.
    pub rival: Option<Next>,
    /// Everything fed to the first branch.
    pub inputs: Vec<Input>,
    sights: [Sight; 2],
    caches: [Vec<&'static str>; 2],
}

/// Words with the space before them, line breaks and punctuation.
fn words(line: &'static str) -> Vec<&'static str> {
    let starts = line
        .match_indices([' ', '.', ',', ':', '\n'])
        .map(|(at, _)| at);
    let mut cuts: Vec<usize> = [0].into_iter().chain(starts).chain([line.len()]).collect();
    cuts.extend(line.match_indices('\n').map(|(at, _)| at + 1));
    cuts.sort();
    cuts.dedup();
    cuts.windows(2).map(|cut| &line[cut[0]..cut[1]]).collect()
}

/// The next word of each line that begins with `said`.
pub fn continuations(lines: &[(f32, &'static str)], said: &[&str]) -> Vec<(&'static str, f32)> {
    let lines = lines.iter().map(|&(weight, line)| (words(line), weight));
    let fitting = lines.filter(|(line, _)| line.starts_with(said));
    fitting
        .map(|(line, weight)| (line.get(said.len()).copied().unwrap_or(""), weight))
        .collect()
}

/// From 0 to 1, and the same for the same key.
pub fn chance(key: impl Hash) -> f32 {
    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    (hasher.finish() % 10_000) as f32 / 10_000.0
}

impl Script {
    /// A model whose answers are these lines, each as likely as its weight.
    pub fn of(lines: &[(f32, &'static str)]) -> Self {
        let owned = lines.to_vec();
        let texts: Vec<_> = lines.iter().map(|line| line.1).collect();
        Self::new(&texts, Box::new(move |_, said| continuations(&owned, said)))
    }

    /// `texts` must hold every word that `next` gives.
    pub fn new(texts: &[&'static str], next: Next) -> Self {
        let mut vocabulary: Vec<_> = texts
            .iter()
            .flat_map(|text| words(text))
            .chain([""])
            .collect();
        vocabulary.sort();
        vocabulary.dedup();
        Self {
            vocabulary,
            next,
            doubts: Vec::new(),
            has_verifier: true,
            noise: 0.0,
            patience: usize::MAX,
            questions: Vec::new(),
            passes: Vec::new(),
            rival: None,
            inputs: Vec::new(),
            sights: Default::default(),
            caches: Default::default(),
        }
    }

    pub fn doubting(mut self, words: &[&'static str]) -> Self {
        self.doubts = words.iter().map(|&word| (word, 0.9)).collect();
        self
    }

    pub fn tokens(&self, text: &'static str) -> Vec<u32> {
        let id = |word| self.vocabulary.binary_search(&word).unwrap() as u32;
        words(text).into_iter().map(id).collect()
    }

    pub fn events(&mut self, settings: &Settings) -> Vec<Event> {
        let mut events = Vec::new();
        pollster::block_on(doubletake_decode::run(self, settings, |event| {
            events.push(event)
        }))
        .unwrap();
        events
    }

    pub fn view(&mut self, settings: &Settings) -> View {
        View::of(&self.events(settings))
    }

    fn logits(&self, next: &Next, said: &[&'static str]) -> Vec<f32> {
        let offered = next(self.questions.last().unwrap(), said);
        let logit = |word: &&str| {
            let weights = offered.iter().filter(|offer| offer.0 == *word);
            let weight: f32 = weights.map(|offer| offer.1).sum();
            let never = if word.is_empty() { NEVER + 5.0 } else { NEVER };
            weight.ln().max(never) + self.noise * (2.0 * chance((said, word)) - 1.0)
        };
        self.vocabulary.iter().map(logit).collect()
    }

    fn output(&self, sequence: usize) -> Output {
        let (cache, rival) = (
            &self.caches[sequence],
            self.rival.as_ref().unwrap_or(&self.next),
        );
        let said = cache.concat();
        let doubt = self.doubts.iter().find(|doubt| said.ends_with(doubt.0));
        let un = doubt.map_or(0.01, |doubt| doubt.1) + self.noise * 0.2 * chance(cache);
        let mut output = Output {
            logits: self.logits([&self.next, rival][sequence], cache),
            un: self.has_verifier.then_some(un),
            attention: vec![0.1, 0.2, 0.0, 0.4],
            ..Output::default()
        };
        match &self.sights[sequence] {
            Sight::WithExits(exits) => {
                output.exits = vec![output.logits.clone(); exits.len()];
                output.exits[exits.len() / 2] = self.logits(rival, cache);
            }
            Sight::LeastAttended { .. } => output.kept = vec![2],
            Sight::LookingAgain { .. } => output.uncertainty = vec![0.5, 0.9, -1.0],
            Sight::Plain | Sight::SecondPicture => {}
        }
        output
    }
}

impl Model for Script {
    fn bytes(&self, token: u32) -> &[u8] {
        self.vocabulary[token as usize].as_bytes()
    }

    fn end_token(&self) -> u32 {
        END
    }

    fn look(&mut self, sequence: usize, sight: Sight) -> Result<(), ModelError> {
        self.sights[sequence] = sight;
        Ok(())
    }

    async fn start(&mut self, sequence: usize, question: &str) -> Result<Output, ModelError> {
        self.questions.push(question.to_owned());
        self.caches[sequence].clear();
        Ok(self.output(sequence))
    }

    async fn step(&mut self, rows: Vec<Row>) -> Result<Vec<Output>, ModelError> {
        if self.passes.len() >= self.patience {
            return Err(ModelError::Cancelled);
        }
        self.passes.push(rows.len());
        let mut outputs = Vec::new();
        for row in rows {
            // A blend reads as its likeliest token.
            let token = match &row.input {
                Input::Token(token) => *token,
                Input::Blend { tokens, .. } => tokens[0].0,
            };
            let cache = &mut self.caches[row.sequence];
            assert!(row.length <= cache.len(), "a gap in the cache");
            cache.truncate(row.length);
            cache.push(self.vocabulary[token as usize]);
            self.inputs.extend((row.sequence == 0).then_some(row.input));
            outputs.push(self.output(row.sequence));
        }
        Ok(outputs)
    }
}

pub fn settings(method: Method, assignments: &[&str]) -> Settings {
    let mut settings = Settings::new(method);
    for assignment in assignments {
        settings.assign(assignment).unwrap();
    }
    settings
}
