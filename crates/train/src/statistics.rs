//! How well probabilities rank and match outcomes. A case is a score and whether the event happened.

use score::bootstrap::{self, Interval};

/// The chance that a case where it happened outscores one where it did not. Ties count half.
pub fn auroc(cases: &[(f32, bool)]) -> f64 {
    let mut cases = cases.to_vec();
    cases.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut wins, mut positives, mut negatives) = (0.0, 0.0, 0.0);
    for tied in cases.chunk_by(|a, b| a.0 == b.0) {
        let happened = tied.iter().filter(|case| case.1).count() as f64;
        let others = tied.len() as f64 - happened;
        wins += happened * (negatives + others / 2.0);
        positives += happened;
        negatives += others;
    }
    wins / (positives * negatives)
}

/// Expected calibration error over ten bins of equal width.
pub fn calibration_error(cases: &[(f32, bool)]) -> f64 {
    let mut gaps = [0.0; 10];
    for &(probability, happened) in cases {
        gaps[((probability * 10.0) as usize).min(9)] +=
            f64::from(probability) - f64::from(happened);
    }
    gaps.iter().map(|gap: &f64| gap.abs()).sum::<f64>() / cases.len() as f64
}

/// The slope and offset that make `sigmoid(slope * logit + offset)` fit best (Platt scaling).
/// A weak pull towards no change keeps a handful of cases from giving an extreme answer.
pub fn calibrate(cases: &[(f32, bool)]) -> (f32, f32) {
    let (mut slope, mut offset) = (1.0, 0.0);
    for _ in 0..100 {
        // Newton's method, in half steps so that it cannot overshoot.
        let (mut gradient, mut hessian) = ([slope - 1.0, offset], [1.0, 0.0, 1.0]);
        for &(logit, happened) in cases {
            let probability = sigmoid(slope * logit + offset);
            let (error, curvature) = (
                probability - f32::from(happened),
                probability * (1.0 - probability),
            );
            gradient = [gradient[0] + error * logit, gradient[1] + error];
            hessian = [
                hessian[0] + curvature * logit * logit,
                hessian[1] + curvature * logit,
                hessian[2] + curvature,
            ];
        }
        let step = 0.5 / (hessian[0] * hessian[2] - hessian[1] * hessian[1]);
        slope -= (step * (hessian[2] * gradient[0] - hessian[1] * gradient[1])).clamp(-0.5, 0.5);
        offset -= (step * (hessian[0] * gradient[1] - hessian[1] * gradient[0])).clamp(-0.5, 0.5);
    }
    (slope, offset)
}

pub fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}

/// The share of cases where it happened.
pub fn share(cases: &[(f32, bool)]) -> f64 {
    cases.iter().filter(|case| case.1).count() as f64 / cases.len() as f64
}

/// One measure, with its 95% interval over pictures.
pub struct Finding {
    pub name: String,
    pub cases: usize,
    pub interval: Interval,
}

impl Finding {
    /// `cases` holds those of each picture.
    pub fn new(
        name: &str,
        cases: &[Vec<(f32, bool)>],
        statistic: fn(&[(f32, bool)]) -> f64,
    ) -> Self {
        let cases: Vec<_> = cases.iter().filter(|cases| !cases.is_empty()).collect();
        let drawn = |pictures: &[usize]| {
            pictures
                .iter()
                .flat_map(|&picture| cases[picture])
                .copied()
                .collect::<Vec<_>>()
        };
        Self {
            name: name.to_owned(),
            cases: cases.iter().map(|cases| cases.len()).sum(),
            interval: bootstrap::interval(cases.len(), |pictures| statistic(&drawn(pictures))),
        }
    }
}
