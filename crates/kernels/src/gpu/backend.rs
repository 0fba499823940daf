//! Hands Burn's GPU tensors to the kernels.

use burn::backend::TensorMetadata;
use burn::tensor::Shape;
use burn_cubecl::CubeBackend;
use burn_cubecl::kernel::into_contiguous;
use burn_cubecl::ops::numeric::empty_device_contiguous_dtype;
use burn_cubecl::tensor::CubeTensor;
use cubecl::prelude::{BufferArg, Client, CubeCount, CubeDim};

use super::causal_attention::{self, FocusLayoutLaunch, StepLaunch};
use super::product::ProductLaunch;
use super::tiled_product::{self, TILE_QUADS, TILE_ROWS};
use super::{norm, row_product, self_attention, steering};
use crate::device::report_fault;
use crate::extension::{Addend, Fused, Int8Matrix, RowNorm, RowPlaces};
use crate::int8::PANEL;
use crate::{Activation, AttentionSpec, LookSpec, Workload};

/// Up to here, reading the weights once a row costs less than a tile that is mostly empty.
const FEW_ROWS: usize = 16;
/// The multiply-adds that one submission may hold: a twentieth of a second at 100 GFLOP/s, which
/// is a small integrated GPU. Drivers reset a GPU that stays busy for about two seconds.
const SUBMISSION_WORK: u64 = 2_500_000_000;
/// The dispatches after which CubeCL submits by itself.
pub const SUBMISSION_DISPATCHES: usize = 32;
/// WebGPU's default limit on the workgroups along one side of a grid.
const GRID_SIDE: u64 = 65_535;

impl Fused for CubeBackend {
    fn fused_norm(x: CubeTensor, norm: RowNorm<Self>) -> CubeTensor {
        let (weight, bias, epsilon) = match norm {
            RowNorm::Absent => return x,
            RowNorm::Rms(weight, epsilon) => (weight, None, epsilon),
            RowNorm::Layer(weight, bias, epsilon) => (weight, Some(bias), epsilon),
        };
        let [rows, width] = x.shape().dims();
        let (x, weight, bias) = (
            into_contiguous(x),
            into_contiguous(weight),
            bias.map(into_contiguous),
        );
        let output = empty([rows, width], &x);
        in_turns(&x.client, [rows, 1], width, |first_row, grid| {
            norm::norm::launch(
                &x.client,
                grid,
                units(norm::UNITS),
                buffer(&x),
                buffer(&weight),
                bias.as_ref().map(buffer).into(),
                epsilon,
                width,
                first_row,
                buffer(&output),
            );
        });
        output
    }

    fn fused_linear(
        x: CubeTensor,
        norm: RowNorm<Self>,
        matrix: Int8Matrix<Self>,
        bias: Addend<Self>,
        residual: Addend<Self>,
        activation: Activation,
        _workload: Workload,
    ) -> CubeTensor {
        let [rows, inputs] = x.shape().dims();
        let matrix_rows = matrix.values.shape()[0];
        let outputs = activation.outputs(matrix_rows);
        let (x, norm_weight, epsilon) = match norm {
            RowNorm::Rms(weight, epsilon) if rows <= FEW_ROWS => (x, Some(weight), epsilon),
            norm => (Self::fused_norm(x, norm), None, 0.0),
        };
        let (x, bias, residual) = (into_contiguous(x), addend(bias), addend(residual));
        let output = empty([rows, outputs], &x);
        let product = || {
            ProductLaunch::new(
                buffer(&x),
                buffer(&matrix.values),
                buffer(&matrix.scales),
                bias.as_ref().map(buffer).into(),
                residual.as_ref().map(buffer).into(),
                inputs / 4,
                outputs / 4,
                activation,
            )
        };

        if rows <= FEW_ROWS {
            row_product::row_product::launch(
                &x.client,
                CubeCount::new_2d(rows as u32, (outputs / PANEL) as u32),
                units(row_product::UNITS),
                product(),
                norm_weight.map(into_contiguous).as_ref().map(buffer).into(),
                epsilon,
                buffer(&output),
            );
        } else {
            let tiles = [
                rows.div_ceil(TILE_ROWS),
                matrix_rows.div_ceil(TILE_QUADS * 4),
            ];
            in_turns(
                &x.client,
                tiles,
                TILE_ROWS * TILE_QUADS * 4 * inputs,
                |first_tile, grid| {
                    tiled_product::tiled_product::launch(
                        &x.client,
                        grid,
                        units(tiled_product::UNITS),
                        product(),
                        rows,
                        first_tile,
                        buffer(&output),
                    );
                },
            );
        }
        output
    }

    fn fused_self_attention(qkv: CubeTensor, heads: usize) -> CubeTensor {
        let [batch, tokens, width] = qkv.shape().dims();
        let head_width = width / 3 / heads;
        let qkv = into_contiguous(qkv);
        let output = empty([batch, tokens, width / 3], &qkv);
        let groups = [batch * heads, tokens.div_ceil(self_attention::UNITS)];
        let work = self_attention::UNITS * tokens * 2 * head_width;
        in_turns(&qkv.client, groups, work, |first_head, grid| {
            self_attention::self_attention::launch(
                &qkv.client,
                grid,
                units(self_attention::UNITS),
                buffer(&qkv),
                tokens,
                heads,
                first_head,
                buffer(&output),
                head_width / 4,
            );
        });
        output
    }

    fn fused_causal_attention(
        qkv: CubeTensor,
        cache: CubeTensor,
        focus: CubeTensor,
        hidden: Addend<Self>,
        places: RowPlaces<Self>,
        spec: AttentionSpec,
        chained: bool,
    ) -> (CubeTensor, CubeTensor, CubeTensor) {
        let (qkv, cache, focus) = (into_contiguous(qkv), owned(cache), owned(focus));
        let hidden = addend(hidden);
        let (rows, client) = (qkv.shape()[0], &qkv.client);
        let output = empty([rows, spec.query_width()], &qkv);
        let step = |first_row| {
            StepLaunch::new(
                buffer(&qkv),
                buffer(&places.indices),
                buffer(&places.rotation),
                spec.heads,
                spec.key_value_heads,
                first_row,
                spec.head_width / 4,
            )
        };

        if chained {
            in_turns(
                client,
                [rows, spec.key_value_heads],
                spec.head_width,
                |first_row, grid| {
                    let units = units(spec.head_width / 4);
                    causal_attention::store::launch(
                        client,
                        grid,
                        units,
                        step(first_row),
                        buffer(&cache),
                    );
                },
            );
        }
        // The lengths are known only on the device, and none exceeds the cache.
        let work = cache.shape()[0] * 2 * spec.head_width;
        in_turns(client, [rows, spec.heads], work, |first_row, grid| {
            causal_attention::attend::launch(
                client,
                grid,
                units(causal_attention::UNITS),
                step(first_row),
                FocusLayoutLaunch::new(
                    spec.image_start,
                    spec.image_tokens,
                    focus.shape()[1],
                    spec.block * spec.focus_width(),
                ),
                u32::from(chained),
                hidden.as_ref().map(buffer).into(),
                buffer(&cache),
                buffer(&focus),
                buffer(&output),
            );
        });
        (output, cache, focus)
    }

    fn fused_hide(focus: CubeTensor, places: CubeTensor, spec: AttentionSpec) -> CubeTensor {
        let [rows, width] = focus.shape().dims();
        let focus = into_contiguous(focus);
        let hidden = empty([rows, spec.image_tokens], &focus);
        steering::hide::launch(
            &focus.client,
            CubeCount::new_1d(rows as u32),
            units(norm::UNITS),
            buffer(&focus),
            buffer(&places),
            width,
            spec.block * spec.focus_width(),
            spec.heads,
            buffer(&hidden),
            spec.image_tokens,
        );
        hidden
    }

    fn fused_uncertainty(
        logits: CubeTensor,
        record: CubeTensor,
        places: CubeTensor,
        spec: LookSpec,
    ) -> CubeTensor {
        let [rows, watched] = record.shape().dims();
        let (logits, record) = (into_contiguous(logits), owned(record));
        steering::uncertainty::launch(
            &logits.client,
            CubeCount::new_1d(rows as u32),
            units(steering::SEARCH_UNITS),
            buffer(&logits),
            buffer(&places),
            logits.shape()[1],
            watched,
            spec.column,
            spec.threshold,
            buffer(&record),
        );
        record
    }

    fn fused_look_again(
        x: CubeTensor,
        normed: CubeTensor,
        mlp: CubeTensor,
        pictures: CubeTensor,
        record: CubeTensor,
        places: CubeTensor,
        spec: LookSpec,
    ) -> CubeTensor {
        let [rows, width] = x.shape().dims();
        let [x, normed, mlp, pictures, record] =
            [x, normed, mlp, pictures, record].map(into_contiguous);
        let (recalled, output) = (empty([rows, width], &x), empty([rows, width], &x));
        steering::recall::launch(
            &x.client,
            CubeCount::new_1d(rows as u32),
            units(norm::UNITS),
            buffer(&normed),
            buffer(&pictures),
            buffer(&places),
            width,
            buffer(&recalled),
            spec.image_tokens,
        );
        steering::mix::launch(
            &x.client,
            CubeCount::new_1d(rows as u32),
            units(norm::UNITS),
            buffer(&x),
            buffer(&mlp),
            buffer(&recalled),
            buffer(&places),
            steering::LookLaunch::new(
                buffer(&record),
                record.shape()[1],
                spec.column,
                spec.threshold,
                spec.ratio,
            ),
            width,
            buffer(&output),
        );
        output
    }
}

/// Launches a grid of workgroups, of `work` multiply-adds each, so that no submission runs long.
///
/// A large grid is cut along its first side. `launch` gets the offset and the size of each part.
fn in_turns(client: &Client, grid: [usize; 2], work: usize, launch: impl Fn(usize, CubeCount)) {
    let [length, breadth] = grid;
    let line_work = work as u64 * breadth as u64;
    let most = (SUBMISSION_WORK / line_work).clamp(1, GRID_SIDE) as usize;
    for first in (0..length).step_by(most) {
        let lines = most.min(length - first);
        launch(first, CubeCount::new_2d(lines as u32, breadth as u32));
        if lines as u64 * line_work > SUBMISSION_WORK / SUBMISSION_DISPATCHES as u64 {
            client.flush().unwrap_or_else(report_fault);
        }
    }
}

fn units(count: usize) -> CubeDim {
    CubeDim::new_1d(count as u32)
}

fn buffer(tensor: &CubeTensor) -> BufferArg {
    tensor.clone().into_buffer_arg()
}

fn empty(shape: impl Into<Shape>, like: &CubeTensor) -> CubeTensor {
    empty_device_contiguous_dtype(
        like.client.clone(),
        like.device.clone(),
        shape.into(),
        like.dtype,
    )
}

/// A contiguous tensor that may be written in place.
fn owned(tensor: CubeTensor) -> CubeTensor {
    let tensor = into_contiguous(tensor);
    if tensor.can_mut() {
        tensor
    } else {
        tensor.copy()
    }
}

fn addend(addend: Addend<CubeBackend>) -> Option<CubeTensor> {
    match addend {
        Addend::Absent => None,
        Addend::Present(tensor) => Some(into_contiguous(tensor)),
    }
}
