//! Row normalisation.

use burn::backend::Dispatch;
use burn::tensor::Tensor;

use crate::Form;
use crate::extension::{Fused, RowNorm};

/// Layer normalisation if it has a bias, and otherwise RMS normalisation.
#[derive(Clone, Debug)]
pub struct Norm {
    /// `[width]`
    pub weight: Tensor<1>,
    /// `[width]`
    pub bias: Option<Tensor<1>>,
    pub epsilon: f32,
}

impl Norm {
    /// Normalises each row of `[rows, width]`.
    pub fn forward(&self, x: Tensor<2>, form: Form) -> Tensor<2> {
        if form == Form::Fused {
            return Tensor::from_dispatch(Dispatch::fused_norm(x.into_dispatch(), self.operand()));
        }
        let scaled = |x: Tensor<2>| {
            let spread = (x.clone().square().mean_dim(1) + self.epsilon).sqrt(); // [rows, 1]
            x / spread * self.weight.clone().unsqueeze()
        };
        match &self.bias {
            Some(bias) => scaled(x.clone() - x.mean_dim(1)) + bias.clone().unsqueeze(),
            None => scaled(x),
        }
    }

    pub(crate) fn operand(&self) -> RowNorm<Dispatch> {
        let weight = self.weight.clone().into_dispatch();
        match &self.bias {
            Some(bias) => RowNorm::Layer(weight, bias.clone().into_dispatch(), self.epsilon),
            None => RowNorm::Rms(weight, self.epsilon),
        }
    }
}
