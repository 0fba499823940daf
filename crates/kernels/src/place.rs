//! Where the rows of a step belong.

use burn::tensor::{Device, Int, Tensor, TensorData};

/// Where one row of a step belongs in the cache, and what steers it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place {
    /// The cache row that holds position 0 of the row's sequence.
    pub start: usize,
    pub position: usize,
    pub turn: Turn,
    /// Which picture [`crate::look_again`] reads.
    pub picture: usize,
    /// How many image tokens [`crate::hide_most_attended`] leaves.
    pub kept: usize,
}

/// Rows that are steered together, by what the last of them sees: a whole prompt, or one token.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Turn {
    /// Among the turns of the step.
    pub number: usize,
    /// Among the rows of the step, as is `last`.
    pub first: usize,
    pub last: usize,
}

/// The columns of a place on the device.
pub(crate) mod column {
    pub const START: usize = 0;
    pub const POSITION: usize = 1;
    pub const TURN: usize = 2;
    pub const FIRST: usize = 3;
    pub const LAST: usize = 4;
    pub const PICTURE: usize = 5;
    pub const KEPT: usize = 6;
    pub const COUNT: usize = 7;
}

impl Place {
    /// A row that nothing steers.
    pub fn at(start: usize, position: usize) -> Self {
        Self {
            start,
            position,
            ..Self::default()
        }
    }

    /// `[rows, columns]`
    pub(crate) fn indices(rows: &[Self]) -> TensorData {
        let indices = rows.iter().flat_map(|row| {
            let Turn {
                number,
                first,
                last,
            } = row.turn;
            [
                row.start,
                row.position,
                number,
                first,
                last,
                row.picture,
                row.kept,
            ]
            .map(|x| x as i32)
        });
        TensorData::new(indices.collect(), [rows.len(), column::COUNT])
    }

    /// Whether some sequence has several rows.
    pub(crate) fn chained(rows: &[Self]) -> bool {
        rows.windows(2).any(|pair| pair[0].start == pair[1].start)
    }
}

/// The places of a step's rows, made once and used by every block.
#[derive(Clone, Debug)]
pub struct Places {
    pub(crate) rows: Vec<Place>,
    /// `[rows, columns]`
    pub(crate) indices: Tensor<2, Int>,
    /// `[rows, head width]`
    pub(crate) rotation: Tensor<2>,
}

impl Places {
    /// Rows of one sequence are neighbours, at rising positions. `rotation` is `[rows, head width]`:
    /// the cosines, then the sines, of each row's rotary angles.
    pub fn new(rows: Vec<Place>, rotation: Vec<f32>, device: &Device) -> Self {
        let shape = [rows.len(), rotation.len() / rows.len()];
        Self {
            indices: Tensor::from_data(Place::indices(&rows), device),
            rotation: Tensor::from_data(TensorData::new(rotation, shape), device),
            rows,
        }
    }

    /// The last row of each turn.
    pub fn turn_ends(&self) -> Vec<usize> {
        let mut ends: Vec<_> = self.rows.iter().map(|row| row.turn.last).collect();
        ends.dedup();
        ends
    }

    pub(crate) fn sequences(&self) -> impl Iterator<Item = &[Place]> {
        self.rows.chunk_by(|a, b| a.start == b.start)
    }
}
