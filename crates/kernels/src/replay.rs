//! Runs a decoder step again without issuing it again.
//!
//! Launching a kernel costs the host more than a GPU takes to run it. A step launches the same
//! kernels every time, so on a GPU it is recorded once, and after that only its inputs are written.

use burn::tensor::{Device, Tensor, TensorData};

use crate::{Place, Places};

/// What changes from one step to the next.
pub struct StepInputs {
    /// `[rows, width]`
    pub x: TensorData,
    /// See [`Places::new`].
    pub places: Vec<Place>,
    pub rotation: Vec<f32>,
}

impl StepInputs {
    pub fn upload(self, device: &Device) -> (Tensor<2>, Places) {
        (
            Tensor::from_data(self.x, device),
            Places::new(self.places, self.rotation, device),
        )
    }
}

/// The steps recorded over one cache. Drop it when the cache's tensors are replaced.
#[derive(Default)]
pub struct Replay {
    #[cfg(feature = "gpu")]
    recordings: crate::gpu::Recordings,
}

impl Replay {
    /// Gives what `step` gives for `inputs`. Read the result before the next call.
    ///
    /// `step` must upload nothing, and must launch the same kernels whenever `variant` and the
    /// number of rows are the same. It may be called twice, or not at all.
    #[cfg_attr(not(feature = "gpu"), allow(unused_variables))]
    pub fn run(
        &mut self,
        variant: &[usize],
        inputs: StepInputs,
        device: &Device,
        mut step: impl FnMut(Tensor<2>, &Places) -> Tensor<2> + Send,
    ) -> Tensor<2> {
        // A step with several rows of one sequence reads a prompt, and does not come again.
        #[cfg(feature = "gpu")]
        if *device != Device::flex() && !Place::chained(&inputs.places) {
            return self.recordings.run(variant, inputs, device, step);
        }
        let (x, places) = inputs.upload(device);
        step(x, &places)
    }
}
