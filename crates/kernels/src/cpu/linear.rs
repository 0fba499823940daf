//! The fused matrix product over int8 weights.

use std::ops::Range;

use super::math::{Norm, gelu, silu};
use super::shared::Shared;
use super::simd::{Simd, with_simd};
use super::tile::{PAIRS, Pairs, StoredPanel, Tile, WidePanel, quantize_row};
use crate::int8::{BLOCK, PANEL};
use crate::{Activation, Workload, threads};

/// The operands of `activation(norm(x) · matrixᵀ + bias) + residual`.
pub struct Linear<'a> {
    /// `[rows, inputs]`
    pub x: &'a [f32],
    pub inputs: usize,
    pub norm: Option<Norm<'a>>,
    pub values: &'a [i8],
    pub scales: &'a [f32],
    /// `[matrix rows]`
    pub bias: Option<&'a [f32]>,
    /// `[rows, outputs]`
    pub residual: Option<&'a [f32]>,
    pub activation: Activation,
    pub workload: Workload,
}

/// The normalised input as i16 pairs, in groups of `R` interleaved rows.
struct Quantized<const R: usize> {
    /// `[groups, inputs / 2]`
    pairs: Vec<[i32; R]>,
    /// `[groups]`
    scales: Vec<[f32; R]>,
}

impl Linear<'_> {
    /// Returns `[rows, outputs]`.
    pub fn run(&self) -> Vec<f32> {
        match self.rows() {
            1 => self.run_in_groups::<1>(),
            2 => self.run_in_groups::<2>(),
            _ => self.run_in_groups::<4>(),
        }
    }

    fn rows(&self) -> usize {
        self.x.len() / self.inputs
    }

    fn outputs(&self) -> usize {
        self.activation.outputs(self.values.len() / self.inputs)
    }

    fn run_in_groups<const R: usize>(&self) -> Vec<f32> {
        let x = self.quantize::<R>();
        let mut output = vec![0.0; self.rows() * self.outputs()];
        let shared = Shared::new(&mut output);
        let panels = self.outputs() / PANEL;
        // One row is bound by memory and wants long runs of it. Many rows want an even finish.
        let tasks = panels.min(threads::count() * if R < 4 { 2 } else { 8 });
        threads::for_each(tasks, &|task| {
            let panels = panels * task / tasks..panels * (task + 1) / tasks;
            with_simd!(S => self.fill_panels::<S, R>(&x, panels.clone(), &shared));
        });
        output
    }

    fn quantize<const R: usize>(&self) -> Quantized<R> {
        let (groups, pairs) = (self.rows().div_ceil(R), self.inputs / 2);
        let mut x = Quantized {
            pairs: vec![[0; R]; groups * pairs],
            scales: vec![[0.0; R]; groups],
        };
        let (all_pairs, all_scales) = (Shared::new(&mut x.pairs), Shared::new(&mut x.scales));
        threads::for_each(groups, &|group| {
            // SAFETY: each task has its own group.
            let (pairs, scales) = unsafe {
                (
                    all_pairs.part(group * pairs, pairs),
                    &mut all_scales.part(group, 1)[0],
                )
            };
            let rows = &self.x[group * R * self.inputs..];
            let mut normalised = Vec::new();
            with_simd!(S => for (at, mut row) in rows.chunks(self.inputs).take(R).enumerate() {
                if let Some(norm) = &self.norm {
                    row.clone_into(&mut normalised);
                    norm.apply(&mut normalised);
                    row = &normalised;
                }
                scales[at] = quantize_row(row, pairs, at);
            });
        });
        x
    }

    #[inline(always)]
    fn panel(&self, panel: usize) -> StoredPanel<'_> {
        let blocks = self.inputs / BLOCK;
        let values: &[Pairs<i8>] = self.values.as_chunks().0;
        StoredPanel {
            values: &values.as_chunks::<PAIRS>().0[panel * blocks..][..blocks],
            scales: &self.scales.as_chunks().0[panel * blocks..][..blocks],
        }
    }

    /// Computes the output columns of `panels`, for all rows.
    #[inline(always)]
    fn fill_panels<S: Simd, const R: usize>(
        &self,
        x: &Quantized<R>,
        panels: Range<usize>,
        output: &Shared<f32>,
    ) {
        let (rows, outputs) = (self.rows(), self.outputs());
        let parts = if self.activation == Activation::SwiGlu {
            2
        } else {
            1
        };
        let (mut wide, mut scratch) = (Vec::new(), Vec::new());
        if self.workload == Workload::Encoder {
            wide = vec![WidePanel::new(self.inputs); parts];
            scratch = vec![[0.0; 2 * PANEL]; self.inputs / 2];
        }

        for panel in panels {
            // The gate's panel and the up panel, for SwiGLU. Otherwise only the first counts.
            let sources = [panel, panel + outputs / PANEL];
            for (wide, &source) in wide.iter_mut().zip(&sources) {
                wide.widen(self.panel(source), &mut scratch);
            }
            for (group, pairs) in x.pairs.chunks_exact(self.inputs / 2).enumerate() {
                let mut tiles = [[[0.0; PANEL]; R]; 2];
                for (part, tile) in tiles[..parts].iter_mut().enumerate() {
                    *tile = match wide.get(part) {
                        Some(wide) => wide.multiply::<S, R>(pairs),
                        None => self.panel(sources[part]).multiply::<S, R>(pairs),
                    };
                    self.scale_and_bias(tile, &x.scales[group], sources[part]);
                }
                let [tile, up] = &mut tiles;
                self.activate(tile.as_flattened_mut(), up.as_flattened());
                for (row, values) in (group * R..rows).zip(tile) {
                    let at = row * outputs + panel * PANEL;
                    if let Some(residual) = self.residual {
                        add(values, &residual[at..]);
                    }
                    // SAFETY: each task has its own panels, and so its own columns.
                    unsafe { output.part(at, PANEL) }.copy_from_slice(values);
                }
            }
        }
    }

    #[inline(always)]
    fn scale_and_bias<const R: usize>(
        &self,
        tile: &mut Tile<f32, R>,
        scales: &[f32; R],
        panel: usize,
    ) {
        for (values, scale) in tile.iter_mut().zip(scales) {
            for value in values.iter_mut() {
                *value *= scale;
            }
            if let Some(bias) = self.bias {
                add(values, &bias[panel * PANEL..]);
            }
        }
    }

    #[inline(always)]
    fn activate(&self, values: &mut [f32], up: &[f32]) {
        match self.activation {
            Activation::None => {}
            Activation::Gelu => {
                for value in values {
                    *value = gelu(*value);
                }
            }
            Activation::SwiGlu => {
                for (gate, up) in values.iter_mut().zip(up) {
                    *gate = silu(*gate) * up;
                }
            }
        }
    }
}

#[inline(always)]
fn add(values: &mut [f32; PANEL], addends: &[f32]) {
    for (value, addend) in values.iter_mut().zip(&addends[..PANEL]) {
        *value += addend;
    }
}
