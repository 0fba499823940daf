//! Micro-averaging. Every measure is one sum over another, except F, which follows from two such.

use std::collections::{BTreeMap, BTreeSet};

use trace::score::{Figure, Measure, harmonic_mean, share};

use crate::bootstrap::{Draws, Interval};
use crate::images::ByImage;

/// A numerator and a denominator for each measure that applies.
#[derive(Clone, Debug, Default)]
pub(super) struct Ratios(BTreeMap<Measure, [f64; 2]>);

impl Ratios {
    pub fn add(&mut self, measure: Measure, above: f64, below: f64) {
        let sums = self.0.entry(measure).or_default();
        *sums = [sums[0] + above, sums[1] + below];
    }

    pub fn merge(&mut self, other: &Self) {
        for (&measure, &[above, below]) in &other.0 {
            self.add(measure, above, below);
        }
    }

    pub fn values(&self) -> Vec<(Measure, f64)> {
        let mut values: BTreeMap<Measure, f64> = self
            .0
            .iter()
            .map(|(&measure, &[above, below])| (measure, share(above, below)))
            .collect();
        if let (Some(&p), Some(&r)) = (
            values.get(&Measure::Precision),
            values.get(&Measure::Recall),
        ) {
            values.insert(Measure::F, harmonic_mean(p, r));
        }
        values.into_iter().collect()
    }
}

/// A system's measures with their intervals, each tested against `first` where that has it too.
pub(super) fn figures(own: &ByImage<Ratios>, first: Option<&ByImage<Ratios>>) -> Vec<Figure> {
    let pictures: Vec<&Ratios> = own.entries().iter().map(|(_, ratios)| ratios).collect();
    let table = Table::new(&pictures, measures(&pictures));
    let figure = |(measure, draws): (Measure, Draws)| {
        let Interval { value, low, high } = draws.interval();
        Figure {
            measure,
            value,
            low,
            high,
            versus_first: None,
        }
    };
    let draws = Draws::of(pictures.len(), |drawn| table.values(drawn));
    let mut figures: Vec<Figure> = table.shown().into_iter().zip(draws).map(figure).collect();

    let in_both = own
        .entries()
        .iter()
        .filter_map(|(name, ratios)| Some((ratios, first?.get(name)?)));
    let (ours, theirs): (Vec<&Ratios>, Vec<&Ratios>) = in_both.unzip();
    let shared = &measures(&ours) & &measures(&theirs);
    let tables = [
        Table::new(&ours, shared.clone()),
        Table::new(&theirs, shared),
    ];
    let differences = Draws::of(ours.len(), |drawn| {
        let [ours, theirs] = tables.each_ref().map(|table| table.values(drawn));
        ours.iter()
            .zip(theirs)
            .map(|(ours, theirs)| ours - theirs)
            .collect()
    });
    for (measure, draws) in tables[0].shown().into_iter().zip(differences) {
        for figure in figures
            .iter_mut()
            .filter(|figure| figure.measure == measure)
        {
            figure.versus_first = Some(draws.difference());
        }
    }
    figures
}

fn measures(pictures: &[&Ratios]) -> BTreeSet<Measure> {
    pictures
        .iter()
        .flat_map(|ratios| ratios.0.keys().copied())
        .collect()
}

/// The ratios laid flat, because the bootstrap sums them a thousand times.
struct Table {
    measures: BTreeSet<Measure>,
    /// `[pictures, measures]`
    cells: Vec<[f64; 2]>,
}

impl Table {
    fn new(pictures: &[&Ratios], measures: BTreeSet<Measure>) -> Self {
        let cells = pictures
            .iter()
            .flat_map(|ratios| {
                measures
                    .iter()
                    .map(|measure| ratios.0.get(measure).copied().unwrap_or_default())
            })
            .collect();
        Self { measures, cells }
    }

    fn total(&self, drawn: &[usize]) -> Ratios {
        let width = self.measures.len();
        let mut sums = vec![[0.0; 2]; width];
        for &picture in drawn {
            for (sum, cell) in sums.iter_mut().zip(&self.cells[picture * width..]) {
                *sum = [sum[0] + cell[0], sum[1] + cell[1]];
            }
        }
        Ratios(self.measures.iter().copied().zip(sums).collect())
    }

    /// The measures in the order of `values`.
    fn shown(&self) -> Vec<Measure> {
        self.total(&[])
            .values()
            .into_iter()
            .map(|(measure, _)| measure)
            .collect()
    }

    fn values(&self, drawn: &[usize]) -> Vec<f64> {
        self.total(drawn)
            .values()
            .into_iter()
            .map(|(_, value)| value)
            .collect()
    }
}
