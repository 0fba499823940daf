//! Percentile bootstrap intervals, and a paired test. The seed is fixed, so figures repeat.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use trace::score::Difference;

const RESAMPLES: usize = 1000;

/// A statistic of the whole sample, with its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

/// Bootstraps a statistic over `units` independent units, such as images. The statistic is given
/// the indices of the units drawn, with repeats.
pub fn interval(units: usize, statistic: impl Fn(&[usize]) -> f64) -> Interval {
    Draws::of(units, |drawn| vec![statistic(drawn)])[0].interval()
}

/// Tests whether two systems differ on the same units. `difference` is one's statistic minus the
/// other's, both on the units drawn.
pub fn paired(units: usize, difference: impl Fn(&[usize]) -> f64) -> Difference {
    Draws::of(units, |drawn| vec![difference(drawn)])[0].difference()
}

/// One statistic on the whole sample and on each resample.
pub(crate) struct Draws {
    units: usize,
    whole: f64,
    sorted: Vec<f64>,
}

impl Draws {
    /// Bootstraps several statistics at once, on the same resamples.
    pub(crate) fn of(units: usize, statistics: impl Fn(&[usize]) -> Vec<f64>) -> Vec<Self> {
        let mut drawn: Vec<usize> = (0..units).collect();
        let start = |whole| Self {
            units,
            whole,
            sorted: Vec::with_capacity(RESAMPLES),
        };
        let mut all: Vec<Self> = statistics(&drawn).into_iter().map(start).collect();
        let mut random = ChaCha8Rng::seed_from_u64(0);
        for _ in 0..RESAMPLES {
            // Drawn as u32, so that wasm32 and 64-bit machines agree.
            drawn.fill_with(|| random.random_range(0..units as u32) as usize);
            for (draws, value) in all.iter_mut().zip(statistics(&drawn)) {
                // A statistic such as AUROC is undefined on some resamples.
                if value.is_finite() {
                    draws.sorted.push(value);
                }
            }
        }
        for draws in &mut all {
            draws.sorted.sort_by(f64::total_cmp);
        }
        all
    }

    pub(crate) fn interval(&self) -> Interval {
        let tail = self.sorted.len() / 40;
        let or_whole = |found: Option<&f64>| found.copied().unwrap_or(self.whole);
        Interval {
            value: self.whole,
            low: or_whole(self.sorted.get(tail)),
            high: or_whole(self.sorted.iter().nth_back(tail)),
        }
    }

    pub(crate) fn difference(&self) -> Difference {
        let Interval { value, low, high } = self.interval();
        let at_most_zero = self.sorted.iter().filter(|&&each| each <= 0.0).count();
        let at_least_zero = self.sorted.iter().filter(|&&each| each >= 0.0).count();
        // Adding one keeps p above zero, which no finite number of resamples could show.
        let tail = (at_most_zero.min(at_least_zero) + 1) as f64 / (self.sorted.len() + 1) as f64;
        // The bootstrap is too sure of a few units: all may agree in sign by chance.
        let tail = tail.max(0.5f64.powf(self.units as f64));
        Difference {
            value,
            low,
            high,
            p: (2.0 * tail).min(1.0),
        }
    }
}
