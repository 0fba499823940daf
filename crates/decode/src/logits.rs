//! Arithmetic over a whole vocabulary, quick enough to do at every step.
//!
//! Every sum runs in fixed lanes, with no fused multiply-add and no system `exp`, so all platforms
//! get the same bits from the same logits, and the compiler can still use SIMD.

const LANES: usize = 16;
/// Tokens whose terms are summed in f32.
const RUN: usize = 32 * LANES;
/// Tokens to a block, in the search for the likeliest.
const BLOCK: usize = 128;
/// Weights are never smaller than e to this power, which keeps them normal numbers.
const FLOOR: f32 = -60.0;

/// The `count` highest logits as `(token, logit)`: highest first, then by token.
pub fn highest(logits: &[f32], count: usize) -> Vec<(u32, f32)> {
    // At least `count` logits reach the `count`th highest peak, so lower blocks hold none of them.
    let peaks: Vec<f32> = logits.chunks(BLOCK).map(peak).collect();
    let mut bar = f32::MIN;
    if (1..=peaks.len()).contains(&count) {
        let mut order = peaks.clone();
        bar = bar.max(
            *order
                .select_nth_unstable_by(count - 1, |a, b| b.total_cmp(a))
                .1,
        );
    }
    let mut found = Vec::new();
    for (index, block) in logits.chunks(BLOCK).enumerate() {
        if peaks[index] >= bar {
            let tokens = ((index * BLOCK) as u32..).zip(block.iter().copied());
            found.extend(tokens.filter(|&(_, logit)| logit >= bar));
        }
    }
    let by_rank = |a: &(u32, f32), b: &(u32, f32)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
    if count < found.len() {
        found.select_nth_unstable_by(count, by_rank);
        found.truncate(count);
    }
    found.sort_unstable_by(by_rank);
    found
}

fn peak(block: &[f32]) -> f32 {
    let higher = |a: f32, b: f32| if b > a { b } else { a };
    let (chunks, rest) = block.as_chunks::<LANES>();
    let mut lanes = [f32::NEG_INFINITY; LANES];
    for chunk in chunks {
        for lane in 0..LANES {
            lanes[lane] = higher(lanes[lane], chunk[lane]);
        }
    }
    lanes
        .iter()
        .chain(rest)
        .copied()
        .fold(f32::NEG_INFINITY, higher)
}

/// With `x = (logit - top) * scale`, the sums of `exp(x)` and of `x * exp(x)`.
pub fn sums(logits: &[f32], top: f32, scale: f32) -> (f64, f64) {
    let (mut total, mut moment) = (0.0, 0.0);
    // Short runs in f32, joined in f64, so that a long tail is not lost beside the top token.
    for run in logits.chunks(RUN) {
        let (mut powers, mut weights) = ([0.0; RUN], [0.0; RUN]);
        for ((power, weight), &logit) in powers.iter_mut().zip(&mut weights).zip(run) {
            *power = floored((logit - top) * scale);
            *weight = exp(*power);
        }
        let (mut totals, mut moments) = ([0.0f32; LANES], [0.0f32; LANES]);
        for (powers, weights) in powers.chunks_exact(LANES).zip(weights.chunks_exact(LANES)) {
            for lane in 0..LANES {
                totals[lane] += weights[lane];
                moments[lane] += weights[lane] * powers[lane];
            }
        }
        total += f64::from(totals.iter().sum::<f32>());
        moment += f64::from(moments.iter().sum::<f32>());
    }
    (total, moment)
}

/// `Σ m (2 ln m - ln p - ln q)` with `m = (p + q) / 2`. Each side is logits, and what to subtract
/// from them for log-probabilities.
pub fn divergence_from_mean((p, p_total): (&[f32], f32), (q, q_total): (&[f32], f32)) -> f64 {
    let mut total = 0.0;
    for (p, q) in p.chunks(RUN).zip(q.chunks(RUN)) {
        let mut terms = [0.0; RUN];
        for ((term, p), q) in terms.iter_mut().zip(p).zip(q) {
            let (p, q) = (p - p_total, q - q_total);
            let (higher, gap) = (if p > q { p } else { q }, (p - q).abs());
            // The lower probability over the higher, so m = higher * (1 + ratio) / 2.
            let ratio = exp(floored(-gap));
            let log_share = ln_one_plus(ratio) - std::f32::consts::LN_2;
            *term = exp(floored(higher)) * (1.0 + ratio) * (log_share + 0.5 * gap);
        }
        let mut lanes = [0.0f32; LANES];
        for terms in terms.as_chunks::<LANES>().0 {
            for lane in 0..LANES {
                lanes[lane] += terms[lane];
            }
        }
        total += f64::from(lanes.iter().sum::<f32>());
    }
    total
}

/// For `x` from 0 to 1, as `2 atanh(x / (2 + x))`.
#[inline(always)]
fn ln_one_plus(x: f32) -> f32 {
    let s = x / (2.0 + x);
    let t = s * s;
    2.0 * s * (1.0 + t * (1.0 / 3.0 + t * (1.0 / 5.0 + t * (1.0 / 7.0 + t * (1.0 / 9.0)))))
}

/// One term of the first of [`sums`].
pub fn weight(logit: f32, top: f32, scale: f32) -> f64 {
    f64::from(exp(floored((logit - top) * scale)))
}

/// Unlike `f32::max`, lets a NaN through to be noticed.
#[inline(always)]
fn floored(x: f32) -> f32 {
    if x < FLOOR { FLOOR } else { x }
}

/// For `x` from `FLOOR` to 0, as `2^n * 2^f` with `n` whole and `f` within a half of zero.
/// The kernels have their own, with other coefficients. Recorded runs rest on the bits of both.
#[inline(always)]
fn exp(x: f32) -> f32 {
    // Adding 1.5 * 2^23 rounds to a whole number and leaves it in the lowest bits.
    const ROUNDER: f32 = 12_582_912.0;
    // ln(2)^k / k!
    const SERIES: [f32; 5] = [
        std::f32::consts::LN_2,
        0.240_226_5,
        0.055_504_11,
        0.009_618_129,
        0.001_333_355_8,
    ];
    let power = x * std::f32::consts::LOG2_E;
    let rounded = power + ROUNDER;
    let f = power - (rounded - ROUNDER);
    let two_to_n = f32::from_bits(rounded.to_bits().wrapping_add(127) << 23);
    let [a, b, c, d, e] = SERIES;
    two_to_n * (1.0 + f * (a + f * (b + f * (c + f * (d + f * e)))))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn exp_is_close_to_the_real_one() {
        for step in 0..=6000 {
            let x = step as f32 / -100.0;
            let ratio = f64::from(exp(x)) / f64::from(x).exp();
            assert!((ratio - 1.0).abs() < 1e-5, "{x}: {ratio}");
        }
        assert_eq!(exp(0.0), 1.0);
    }

    proptest! {
        #[test]
        fn the_divergence_agrees_with_its_formula(pairs in prop::collection::vec((-9.0..9f32, -90.0..90f32), 1..700)) {
            let (p, q): (Vec<f32>, Vec<f32>) = pairs.into_iter().unzip();
            let log_total = |logits: &[f32]| logits.iter().map(|&x| f64::from(x).exp()).sum::<f64>().ln();
            let (p_total, q_total) = (log_total(&p), log_total(&q));
            let term = |(&p, &q): (&f32, &f32)| {
                let (p, q) = (f64::from(p) - p_total, f64::from(q) - q_total);
                let mean = (p.exp() + q.exp()) / 2.0;
                mean * (2.0 * mean.ln() - p - q)
            };
            let expected: f64 = p.iter().zip(&q).map(term).sum();
            let actual = divergence_from_mean((&p, p_total as f32), (&q, q_total as f32));
            prop_assert!((actual - expected).abs() < 1e-4 * (1.0 + expected), "{actual} {expected}");
        }

        #[test]
        fn highest_agrees_with_a_full_sort(
            halves in prop::collection::vec(-40..40i8, 1..2000),
            count in 1..40usize,
        ) {
            let logits: Vec<f32> = halves.iter().map(|&half| f32::from(half) / 2.0).collect();
            let mut sorted: Vec<_> = (0..).zip(logits.iter().copied()).collect();
            sorted.sort_by(|a, b| b.1.total_cmp(&a.1));
            sorted.truncate(count);
            prop_assert_eq!(highest(&logits, count), sorted);
        }
    }
}
