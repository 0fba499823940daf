//! Converts a checkpoint piece by piece, so that the whole file is never in memory.
//!
//! A converted piece is a safetensors file of `[rows, columns]` tensors. An int8 matrix `NAME` comes
//! with `NAME.scales`, both in the layout of [`kernels::int8`]. A tall tensor continues in the next piece.

use std::collections::HashMap;
use std::ops::Range;

use burn::tensor::{bf16, f16};
use kernels::int8::{self, BLOCK, PANEL};
use safetensors::tensor::{Dtype, TensorInfo, TensorView};
use serde::{Deserialize, Serialize};

use crate::Error;

/// Raise this when the pieces' bounds or layout change, so that stored ones are replaced.
pub const FORMAT: u32 = 2;
/// Converting holds a few copies of a piece, and a wasm memory never shrinks, so pieces are small.
const PIECE_BYTES: u64 = 10_500_000;
/// Twice what a browser could hold. A header may claim any size, and each piece of it is listed.
const MAX_BYTES: u64 = 8_000_000_000;
/// The header must lie within this many bytes of the start of the file.
pub const HEADER_BYTES: u64 = 1 << 20;

/// How weights are held and multiplied.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Precision {
    /// Matrices in blocks of int8, through the fused kernels.
    #[default]
    Int8,
    /// The checkpoint's exact values, through plain Burn.
    F32,
}

impl Precision {
    pub fn name(self) -> &'static str {
        match self {
            Self::Int8 => "int8",
            Self::F32 => "f32",
        }
    }
}

impl std::str::FromStr for Precision {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let known = [Self::Int8, Self::F32]
            .into_iter()
            .find(|p| p.name() == name);
        known.ok_or_else(|| format!("the precision is int8 or f32, not \"{name}\""))
    }
}

/// The pieces of a checkpoint. Their ranges follow each other and cover the file, header included.
#[derive(Clone, Debug)]
pub struct Plan {
    pub pieces: Vec<Piece>,
}

#[derive(Clone, Debug, Default)]
pub struct Piece {
    /// Bytes of the checkpoint.
    pub range: Range<u64>,
    parts: Vec<Part>,
}

/// Consecutive rows of one tensor.
#[derive(Clone, Debug)]
struct Part {
    name: String,
    dtype: Dtype,
    columns: usize,
    is_matrix: bool,
    range: Range<u64>,
}

impl Plan {
    /// Reads the first [`HEADER_BYTES`] of `model.safetensors`, or all of a shorter file.
    pub fn from_header(start: &[u8]) -> Result<Self, Error> {
        let invalid = |why: &str| Error::Weights(format!("this is no safetensors file ({why})"));
        let (length, rest) = start
            .split_first_chunk()
            .ok_or_else(|| invalid("it is empty"))?;
        let length = usize::try_from(u64::from_le_bytes(*length)).ok();
        let header = length.and_then(|length| rest.get(..length));
        let header = header.ok_or_else(|| invalid("it has no header"))?;
        // Reading this type checks that the tensors follow each other and fit their shapes.
        let metadata: safetensors::tensor::Metadata =
            serde_json::from_slice(header).map_err(|error| invalid(&error.to_string()))?;

        let mut pieces = vec![Piece {
            range: 0..8 + header.len() as u64,
            parts: Vec::new(),
        }];
        for name in metadata.offset_keys() {
            let info = metadata
                .info(&name)
                .expect("the name comes from the header");
            add_tensor(&mut pieces, &name, info)?;
        }
        Ok(Self { pieces })
    }

    /// The size of the checkpoint.
    pub fn bytes(&self) -> u64 {
        self.pieces.last().map_or(0, |piece| piece.range.end)
    }
}

fn add_tensor(pieces: &mut Vec<Piece>, name: &str, info: &TensorInfo) -> Result<(), Error> {
    let row = info.shape.iter().skip(1);
    let columns = row.fold(1, |columns: usize, &size| columns.saturating_mul(size));
    // Position and type embeddings are added, not multiplied, and stay exact.
    let is_added = name.contains("position_embedding") || name.contains("token_type");
    let is_matrix = columns.is_multiple_of(BLOCK) && !is_added;
    let panel_bytes = columns
        .saturating_mul(PANEL * info.dtype.bitsize() / 8)
        .max(1) as u64;
    if info.data_offsets.1 as u64 > MAX_BYTES || panel_bytes > PIECE_BYTES {
        return Err(Error::Weights(format!(
            "at {name} they are too large; a model may have {} GB",
            MAX_BYTES / 1_000_000_000
        )));
    }

    let mut left = (info.data_offsets.1 - info.data_offsets.0) as u64;
    while left > 0 {
        let piece = pieces
            .last_mut()
            .expect("the header starts the first piece");
        let at = piece.range.end;
        let room = PIECE_BYTES.saturating_sub(at - piece.range.start) / panel_bytes * panel_bytes;
        if room == 0 && !piece.range.is_empty() {
            pieces.push(Piece {
                range: at..at,
                parts: Vec::new(),
            });
            continue;
        }
        let taken = left.min(room.max(panel_bytes));
        piece.range.end += taken;
        left -= taken;
        if matches!(info.dtype, Dtype::BF16 | Dtype::F16 | Dtype::F32) {
            let (name, dtype, range) = (name.to_owned(), info.dtype, at..at + taken);
            piece.parts.push(Part {
                name,
                dtype,
                columns,
                is_matrix,
                range,
            });
        }
    }
    Ok(())
}

impl Piece {
    /// Turns the bytes of [`Self::range`] into what [`crate::Weights::add`] takes.
    pub fn convert(&self, bytes: &[u8], precision: Precision) -> Result<Vec<u8>, Error> {
        let expected = self.range.end - self.range.start;
        if bytes.len() as u64 != expected {
            let found = bytes.len();
            return Err(Error::Weights(format!(
                "a piece has {found} bytes, not {expected}"
            )));
        }
        let mut tensors = Vec::new();
        for part in &self.parts {
            let [start, end] =
                [part.range.start, part.range.end].map(|at| (at - self.range.start) as usize);
            let (name, source) = (part.name.clone(), &bytes[start..end]);
            if part.is_matrix && precision == Precision::Int8 {
                tensors.extend(quantized(name, source, part.dtype, part.columns)?);
            } else {
                tensors.push(Stored {
                    name,
                    dtype: part.dtype,
                    columns: part.columns,
                    bytes: source.to_vec(),
                });
            }
        }
        serialize(&tensors, None)
    }
}

/// A tensor on its way into a file.
pub(crate) struct Stored {
    pub name: String,
    pub dtype: Dtype,
    pub columns: usize,
    pub bytes: Vec<u8>,
}

/// The values and the scales of a matrix.
pub(crate) fn quantized(
    name: String,
    source: &[u8],
    dtype: Dtype,
    columns: usize,
) -> Result<[Stored; 2], Error> {
    let (mut values, mut scales) = (Vec::new(), Vec::new());
    // A panel at a time, so that the floats stay in the processor's cache.
    for panel in source.chunks(PANEL * columns * dtype.bitsize() / 8) {
        let panel = int8::quantize(&floats(panel, dtype)?, columns);
        values.extend_from_slice(bytemuck::cast_slice(&panel.0));
        scales.extend_from_slice(bytemuck::cast_slice(&panel.1));
    }
    Ok([
        Stored {
            name: scales_name(&name),
            dtype: Dtype::F32,
            columns: columns / BLOCK,
            bytes: scales,
        },
        Stored {
            name,
            dtype: Dtype::I8,
            columns,
            bytes: values,
        },
    ])
}

pub(crate) fn scales_name(matrix: &str) -> String {
    format!("{matrix}.scales")
}

pub(crate) fn serialize(
    tensors: &[Stored],
    metadata: Option<HashMap<String, String>>,
) -> Result<Vec<u8>, Error> {
    let mut views = Vec::new();
    for Stored {
        name,
        dtype,
        columns,
        bytes,
    } in tensors
    {
        let rows = bytes.len() * 8 / dtype.bitsize() / columns;
        views.push((name, TensorView::new(*dtype, vec![rows, *columns], bytes)?));
    }
    Ok(safetensors::serialize(views, metadata)?)
}

pub(crate) fn floats(bytes: &[u8], dtype: Dtype) -> Result<Vec<f32>, Error> {
    let halves = bytes.as_chunks().0.iter();
    match dtype {
        Dtype::F32 => Ok(bytemuck::pod_collect_to_vec(bytes)),
        Dtype::BF16 => Ok(halves
            .map(|&half| bf16::from_le_bytes(half).to_f32())
            .collect()),
        Dtype::F16 => Ok(halves
            .map(|&half| f16::from_le_bytes(half).to_f32())
            .collect()),
        _ => Err(Error::Weights(format!(
            "a tensor holds {dtype}, not floats"
        ))),
    }
}
