//! Choosing against a rival: a weakened model, whose expectations are subtracted from the model's
//! own. VCD, SID and DoLa differ in the rival, and in the weights.

use trace::{
    Alternative, Insight, Rival, Settings,
    method::{ALPHA, BETA},
};

use crate::{logits, prediction::Prediction};

/// A token's score is `own * ln p - against * ln q`, where q is the rival's probability.
#[derive(Clone, Copy)]
pub struct Weights {
    pub own: f32,
    pub against: f32,
    /// A token whose logit is further than this below the top is implausible, whatever its score.
    /// Otherwise nonsense would win for being even less likely under the rival.
    pub reach: f32,
    /// For tokens that were said before: positive scores are divided by it, and negative ones multiplied.
    pub penalty: f32,
}

impl Weights {
    /// VCD's `(1 + α) z - α z′`.
    pub fn of_alpha(settings: &Settings) -> Self {
        let alpha = settings.get(&ALPHA) as f32;
        Self {
            own: 1.0 + alpha,
            against: alpha,
            reach: reach(settings),
            penalty: 1.0,
        }
    }
}

pub fn reach(settings: &Settings) -> f32 {
    -libm::logf(settings.get(&BETA) as f32)
}

pub struct Contrast {
    weights: Weights,
    kind: Rival,
    rival: Prediction,
    said: Vec<u32>,
}

impl Weights {
    /// Sets `own` against `rival`, after the tokens `said`.
    pub fn apply(
        self,
        mut own: Prediction,
        rival: Prediction,
        kind: Rival,
        said: &[u32],
    ) -> Prediction {
        own.contrast = Some(Box::new(Contrast {
            weights: self,
            kind,
            rival,
            said: said.to_vec(),
        }));
        own
    }
}

impl Contrast {
    /// `[vocabulary]`, minus infinity for a token that cannot be chosen. Plausibility is measured
    /// from the likeliest token that is not barred, and `slack` widens it.
    pub fn scores(&self, own: &Prediction, barred: &[u32], slack: f32) -> Vec<f32> {
        let allowed = logits::highest(&own.logits, barred.len() + 1);
        let top = allowed.iter().find(|(token, _)| !barred.contains(token));
        // If all are barred, one must still be taken.
        let (top, barred) = top.map_or((allowed[0].1, &[][..]), |top| (top.1, barred));
        let lowest = top - (self.weights.reach + slack).max(0.0);
        let mut scores = vec![f32::NEG_INFINITY; own.logits.len()];
        for (token, &logit) in (0..).zip(&own.logits) {
            if logit >= lowest && !barred.contains(&token) {
                scores[token as usize] = self.score(token, own.log_probability(logit));
            }
        }
        scores
    }

    fn score(&self, token: u32, log_probability: f32) -> f32 {
        let Weights {
            own,
            against,
            penalty,
            ..
        } = self.weights;
        let score = own * log_probability - against * self.rival.log_probability_of(token);
        match self.said.contains(&token) {
            true if score > 0.0 => score / penalty,
            true => score * penalty,
            false => score,
        }
    }

    /// By how much the scores magnify the rounding of the logits. Rounding grows with the logits,
    /// and an early exit's are far larger than the model's own.
    pub fn gain(&self, own: &Prediction) -> f32 {
        let size = |of: &Prediction| of.logits.iter().map(|logit| logit.abs()).sum::<f32>();
        self.weights.own + self.weights.against * (size(&self.rival) / size(own)).max(1.0)
    }

    pub fn insight(
        &self,
        own: &Prediction,
        barred: &[u32],
        alternative: impl Fn(&Prediction, u32) -> Alternative,
    ) -> Insight {
        let scores = self.scores(own, barred, 0.0);
        let top = logits::highest(&scores, 1)[0].1;
        let total = logits::sums(&scores, top, 1.0).0;
        let share = |token: u32| {
            (f64::from(libm::expf(scores[token as usize] - top)) / total).min(1.0) as f32
        };
        let listed = own.likeliest.iter().map(|&(token, _)| token);
        Insight::Contrast {
            rival: self.kind.clone(),
            rival_logs: listed
                .clone()
                .map(|token| self.rival.log_probability_of(token))
                .collect(),
            rival_favourite: alternative(&self.rival, self.rival.likeliest[0].0),
            result: listed.map(share).collect(),
        }
    }
}
