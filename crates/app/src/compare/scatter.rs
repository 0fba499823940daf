//! A scatter plot with a curve, intervals and labels that keep out of each other's way.

use std::fmt::Write;

use leptos::prelude::*;

use crate::words::short;

const SIZE: [f64; 2] = [440.0, 310.0];
/// Where each axis begins and ends in the drawing.
const EDGES: [[f64; 2]; 2] = [[46.0, 432.0], [266.0, 8.0]];
/// About the width of a letter, and the height of a line.
const LETTER: [f64; 2] = [6.6, 13.0];

pub struct Dot {
    pub at: [f64; 2],
    /// The interval along each axis.
    pub intervals: [[f64; 2]; 2],
    pub radius: f64,
    /// The dots of class `on-curve` are joined in order.
    pub class: &'static str,
    pub label: String,
    /// For the pointer, and for a screen reader.
    pub title: String,
}

impl Dot {
    pub fn new(at: [f64; 2], class: &'static str, label: String, title: String) -> Self {
        let intervals = at.map(|value| [value; 2]);
        Self {
            at,
            intervals,
            radius: 4.0,
            class,
            label,
            title,
        }
    }
}

struct Scale {
    /// The first and the last tick, counted in steps.
    ticks: [i32; 2],
    step: f64,
    edges: [f64; 2],
}

impl Scale {
    /// No quantity here is below 0.
    fn of(dots: &[Dot], axis: usize) -> Self {
        let values = || dots.iter().flat_map(|dot| dot.intervals[axis]);
        let [low, high] = [f64::min, f64::max].map(|pick| values().reduce(pick).unwrap_or(0.0));
        let steps = [1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0, 200.0];
        let step = steps
            .into_iter()
            .find(|step| high - low <= 6.0 * step)
            .unwrap_or(500.0);
        let ticks = [
            (low / step - 0.2).max(0.0).floor() as i32,
            (high / step + 0.2).ceil() as i32,
        ];
        Self {
            ticks,
            step,
            edges: EDGES[axis],
        }
    }

    fn place(&self, value: f64) -> f64 {
        let ([first, last], [start, end]) = (self.ticks.map(f64::from), self.edges);
        (start + (value / self.step - first) / (last - first) * (end - start)).round()
    }

    fn ticks(&self) -> impl Iterator<Item = f64> {
        (self.ticks[0]..=self.ticks[1]).map(|tick| f64::from(tick) * self.step)
    }
}

/// A centre, and half the width and height.
#[derive(Clone, Copy)]
struct Patch([f64; 2], [f64; 2]);

impl Patch {
    fn overlap(self, other: Self) -> f64 {
        let along = |axis: usize| {
            (self.1[axis] + other.1[axis] - (self.0[axis] - other.0[axis]).abs()).max(0.0)
        };
        along(0) * along(1)
    }

    /// The nearest place around `dot` that is clear of `taken`, or else the least covered.
    fn for_label(label: &str, dot: Self, taken: &[Self]) -> Self {
        const AROUND: [[f64; 2]; 8] = [
            [1., 0.],
            [-1., 0.],
            [0., -1.],
            [0., 1.],
            [1., -0.8],
            [-1., -0.8],
            [1., 0.8],
            [-1., 0.8],
        ];
        let half = [
            label.chars().count() as f64 * LETTER[0] / 2.0,
            LETTER[1] / 2.0,
        ];
        let mut best = (f64::INFINITY, dot);
        for gap in [4.0, 14.0, 28.0, 44.0] {
            for towards in AROUND {
                let centre = [0, 1].map(|axis| {
                    let [a, b] = EDGES[axis];
                    let wanted = dot.0[axis] + towards[axis] * (dot.1[axis] + half[axis] + gap);
                    wanted
                        .max(a.min(b) + half[axis])
                        .min(a.max(b) - half[axis])
                        .round()
                });
                let patch = Self(centre, half);
                let cost = gap + taken.iter().map(|&other| patch.overlap(other)).sum::<f64>();
                if cost < best.0 {
                    best = (cost, patch);
                }
            }
        }
        best.1
    }
}

/// `axes` names the horizontal one first.
pub fn scatter(axes: [&'static str; 2], dots: Vec<Dot>) -> AnyView {
    let [x, y] = [0, 1].map(|axis| Scale::of(&dots, axis));
    let ([left, right], [foot, top]) = (x.edges, y.edges);
    let text = |class: &'static str, [x, y]: [f64; 2], words: String| {
        view! { <text class=class x=x y=y>{words}</text> }
    };
    let (mut grid, mut curve, mut texts) = (String::new(), String::new(), Vec::new());
    for tick in x.ticks() {
        _ = write!(grid, "M{} {top}V{foot}", x.place(tick));
        texts.push(text("tick", [x.place(tick), foot + 12.0], short(tick)));
    }
    for tick in y.ticks() {
        _ = write!(grid, "M{left} {}H{right}", y.place(tick));
        texts.push(text("tick", [left - 13.0, y.place(tick)], short(tick)));
    }
    texts.push(text(
        "axis",
        [(left + right) / 2.0, SIZE[1] - 9.0],
        format!("{} →", axes[0]),
    ));
    texts.push(text(
        "axis upright",
        [-(foot + top) / 2.0, 9.0],
        format!("{} →", axes[1]),
    ));

    let patch = |dot: &Dot| {
        Patch(
            [x.place(dot.at[0]), y.place(dot.at[1])],
            [dot.radius + 1.0; 2],
        )
    };
    let mut taken: Vec<_> = dots.iter().map(patch).collect();
    let mut described = format!("{} against {}.", axes[1], axes[0]);
    let draw = |dot: Dot| {
        let own @ Patch([cx, cy], _) = patch(&dot);
        if dot.class == "on-curve" {
            _ = write!(curve, "{cx},{cy} ");
        }
        let title = format!("{}: {:.1} against {:.1}.", dot.title, dot.at[1], dot.at[0]);
        described += &format!(" {title}");
        let label = Patch::for_label(&dot.label, own, &taken);
        taken.push(label);
        let ([x0, x1], [y0, y1]) = (
            dot.intervals[0].map(|it| x.place(it)),
            dot.intervals[1].map(|it| y.place(it)),
        );
        // The line to the label ends at the label's edge.
        let [end_x, end_y] = [0, 1].map(|axis| {
            own.0[axis]
                .max(label.0[axis] - label.1[axis])
                .min(label.0[axis] + label.1[axis])
        });
        view! {
            <g class=dot.class>
                {leptos::svg::title().child(title)}
                <path class="interval" d=format!("M{x0} {cy}H{x1}M{cx} {y0}V{y1}") />
                <path class="leader" d=format!("M{cx} {cy}L{end_x} {end_y}") />
                <circle cx=cx cy=cy r=dot.radius />
                {text("label", label.0, dot.label)}
            </g>
        }
    };
    let marks: Vec<_> = dots.into_iter().map(draw).collect();
    view! {
        <svg class="scatter" viewBox=format!("0 0 {} {}", SIZE[0], SIZE[1]) role="img" aria-label=described>
            <path class="grid" d=grid /> {texts} <polyline points=curve /> {marks}
        </svg>
    }
    .into_any()
}
