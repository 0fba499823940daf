use doubletake_score::bootstrap::{interval, paired};

fn mean(values: &[f64], drawn: &[usize]) -> f64 {
    drawn.iter().map(|&index| values[index]).sum::<f64>() / drawn.len() as f64
}

#[test]
fn the_interval_of_a_share_is_the_textbook_one() {
    let values: Vec<f64> = (0..400).map(|index| f64::from(index % 2)).collect();
    let found = interval(values.len(), |drawn| mean(&values, drawn));
    // 0.5 ± 1.96 √(0.25 / 400)
    assert_eq!(found.value, 0.5);
    assert!(
        (found.low - 0.451).abs() < 0.008 && (found.high - 0.549).abs() < 0.008,
        "{found:?}"
    );
}

#[test]
fn pairing_finds_a_small_steady_gain_and_no_gain_in_noise() {
    let base: Vec<f64> = (0..100).map(|index| f64::from(index * 37 % 100)).collect();
    let better: Vec<f64> = base.iter().map(|value| value + 0.5).collect();
    let shuffled: Vec<f64> = base.iter().rev().copied().collect();
    let against = |other: &[f64]| paired(100, |drawn| mean(other, drawn) - mean(&base, drawn));
    assert!(against(&better).p < 0.01);
    assert!(against(&shuffled).p > 0.5);
    assert_eq!(against(&base).p, 1.0);
}

#[test]
fn two_pictures_prove_nothing() {
    assert_eq!(paired(2, |drawn| mean(&[0.3, 0.4], drawn)).p, 0.5);
}
