//! Choosing one token: the likeliest, or a seeded draw with temperature, top-k and top-p.

use std::borrow::Cow;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use trace::{
    Rule, Settings,
    method::{TOP_K, TOP_P},
};

use crate::{logits, prediction::Prediction};

/// Below this a temperature is 0 in effect, and its reciprocal could overflow.
const COLDEST: f32 = 1e-4;

pub struct Sampler {
    generator: ChaCha8Rng,
    top_k: usize,
    top_p: f64,
}

impl Sampler {
    pub fn new(settings: &Settings) -> Self {
        Self {
            generator: ChaCha8Rng::seed_from_u64(settings.seed),
            top_k: settings.get(&TOP_K) as usize,
            top_p: settings.get(&TOP_P),
        }
    }

    /// The rule for the next choice. Above temperature 0 this uses up one random number.
    pub fn next_rule(&mut self, temperature: f32) -> Rule {
        if temperature < COLDEST {
            return Rule::Likeliest;
        }
        let draw = (self.generator.next_u32() >> 8) as f32 / (1 << 24) as f32;
        Rule::Drawn { temperature, draw }
    }

    pub fn choose(&self, prediction: &Prediction, rule: Rule, barred: &[u32]) -> u32 {
        let field = Field::new(prediction, barred, 0.0);
        match rule {
            Rule::Drawn { temperature, draw } => {
                let scale = 1.0 / temperature;
                field
                    .reach(f64::from(draw) * self.mass(&field, scale), scale)
                    .0
            }
            _ => field.likeliest[0].0,
        }
    }

    /// Roughly how far the logits would have to move for `rule` to choose `token`.
    pub fn miss(&self, prediction: &Prediction, rule: Rule, barred: &[u32], token: u32) -> f32 {
        let miss = |slack| self.miss_in(&Field::new(prediction, barred, slack), rule, token);
        let Some(contrast) = &prediction.contrast else {
            return miss(0.0);
        };
        // A token at the edge of plausibility may fall on either side of it.
        let gain = contrast.gain(prediction);
        let slacks = [0.0, 0.003, 0.01, 0.02, 0.05, 0.1, 0.3, 0.6];
        let either_way = |slack: f32| (miss(slack).min(miss(-slack)) / gain).max(slack);
        slacks.map(either_way).into_iter().fold(f32::MAX, f32::min)
    }

    fn miss_in(&self, field: &Field, rule: Rule, token: u32) -> f32 {
        /// Tokens whose logits are this close may stand in either order.
        const EITHER_ORDER: f32 = 0.25;
        let top = field.likeliest[0].1;
        let logit = field.logits.get(token as usize).copied();
        let logit = logit.unwrap_or(f32::NEG_INFINITY);
        let Rule::Drawn { temperature, draw } = rule else {
            return top - logit;
        };
        let scale = 1.0 / temperature;
        let mass = self.mass(field, scale);
        let share_above = |bar: f32| {
            let above = field.logits.iter().filter(|&&other| other > bar);
            (above
                .map(|&other| logits::weight(other, top, scale))
                .sum::<f64>()
                / mass) as f32
        };
        let (from, to) = (
            share_above(logit + EITHER_ORDER),
            share_above(logit - EITHER_ORDER),
        );
        // Moving a logit by d moves a share by at most d / 4T.
        let by_share = (from - draw).max(draw - to).max(0.0) * 4.0 * temperature;
        // A draw near 1 is near every token of the tail, but reaches none beyond its precision.
        by_share.max(top - logit - 17.0 * temperature)
    }

    /// The total weight of the tokens that top-k and then top-p leave.
    fn mass(&self, field: &Field, scale: f32) -> f64 {
        let top = field.likeliest[0].1;
        let total = match self.top_k {
            0 => logits::sums(&field.logits, top, scale).0,
            count => {
                let kept = logits::highest(&field.logits, count).into_iter();
                kept.map(|(_, logit)| logits::weight(logit, top, scale))
                    .sum()
            }
        };
        if self.top_p < 1.0 {
            field.reach(self.top_p * total, scale).1
        } else {
            total
        }
    }
}

/// A prediction after any contrast, without its barred tokens.
struct Field<'a> {
    logits: Cow<'a, [f32]>,
    likeliest: Cow<'a, [(u32, f32)]>,
}

impl<'a> Field<'a> {
    fn new(prediction: &'a Prediction, barred: &[u32], slack: f32) -> Self {
        if let Some(contrast) = &prediction.contrast {
            let scores = contrast.scores(prediction, barred, slack);
            return Self {
                likeliest: logits::highest(&scores, prediction.likeliest.len()).into(),
                logits: scores.into(),
            };
        }
        let mut field = Self {
            logits: Cow::Borrowed(&prediction.logits),
            likeliest: Cow::Borrowed(&prediction.likeliest),
        };
        if !barred.is_empty() {
            // Lowered rather than removed, so that something is left even if all are barred.
            for &token in barred {
                field.logits.to_mut()[token as usize] = f32::MIN;
            }
            field.likeliest = logits::highest(&field.logits, field.likeliest.len()).into();
        }
        field
    }

    /// Walks down from the likeliest token until their weights add up to `target`, sorting only
    /// as far as it must. Gives the last token and the sum.
    fn reach(&self, target: f64, scale: f32) -> (u32, f64) {
        let (likeliest, top) = self.likeliest[0];
        let mut ranked = Cow::Borrowed(&*self.likeliest);
        loop {
            let mut sum = 0.0;
            for &(token, logit) in ranked.iter() {
                sum += logits::weight(logit, top, scale);
                if sum >= target {
                    return (token, sum);
                }
            }
            let longer = logits::highest(&self.logits, ranked.len() * 12);
            if longer.len() == ranked.len() {
                // Rounding left the sum just short of the target.
                return (likeliest, sum);
            }
            ranked = longer.into();
        }
    }
}
