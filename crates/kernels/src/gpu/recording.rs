//! The GPU's side of [`crate::Replay`]: CubeCL's graph capture.

use std::collections::HashMap;

use burn::tensor::{Device, Tensor, TensorData};
use burn_cubecl::CubeBackend;
use burn_cubecl::tensor::CubeTensor;
use cubecl::client::Graph;
use cubecl::server::ServerError;

use crate::device::report_fault;
use crate::{Place, Places, StepInputs, Traffic};

/// By the number of rows and the caller's variant.
#[derive(Default)]
pub struct Recordings(HashMap<(usize, Vec<usize>), Recording>);

struct Recording {
    /// An error here, or in a replay, is reported as a fault, so the output is never read.
    graph: Result<Graph, ServerError>,
    /// The rows, their places and their rotation.
    inputs: [CubeTensor; 3],
    output: Tensor<2>,
    dispatches: u64,
}

impl Recordings {
    pub fn run(
        &mut self,
        variant: &[usize],
        inputs: StepInputs,
        device: &Device,
        step: impl FnMut(Tensor<2>, &Places) -> Tensor<2> + Send,
    ) -> Tensor<2> {
        let key = (inputs.places.len(), variant.to_vec());
        if let Some(recording) = self.0.get(&key) {
            recording.write(inputs);
            Traffic::add(recording.dispatches, 0);
            return recording.replay();
        }
        self.0
            .entry(key)
            .or_insert(Recording::new(inputs, device, step))
            .replay()
    }
}

impl Recording {
    fn new(
        inputs: StepInputs,
        device: &Device,
        mut step: impl FnMut(Tensor<2>, &Places) -> Tensor<2> + Send,
    ) -> Self {
        let (x, places) = inputs.upload(device);
        let inputs = [
            x.clone().try_into_primitive::<CubeBackend>(),
            places.indices.clone().try_into_primitive::<CubeBackend>(),
            places.rotation.clone().try_into_primitive::<CubeBackend>(),
        ];
        let inputs = inputs.map(|tensor| tensor.expect("the device is a GPU"));
        let client = inputs[0].client.clone();

        // Nothing can be allocated during a capture, so a first run leaves the buffers for it. The
        // persistent pool matches sizes exactly, which makes both runs need the same ones.
        let record = |()| {
            let prepared = client.graph_prepare();
            step(x.clone(), &places);
            let started = prepared.and(client.start_capture());
            let before = Traffic::so_far();
            let output = step(x, &places);
            let dispatches = Traffic::since(before).dispatches;
            Self {
                graph: started.and(client.stop_capture()),
                inputs,
                output,
                dispatches,
            }
        };
        // Natively the device has a thread of its own, and whether a buffer is free or shared would
        // depend on how far that lags. On that very thread, both runs see the same.
        client
            .exclusive(|| client.memory_persistent_allocation((), record))
            .expect("the device's thread runs the step")
    }

    fn write(
        &self,
        StepInputs {
            x,
            places,
            rotation,
        }: StepInputs,
    ) {
        let rotation = TensorData::from(rotation.as_slice());
        for (tensor, data) in self
            .inputs
            .iter()
            .zip([x, Place::indices(&places), rotation])
        {
            tensor.client.write(&tensor.handle, data.into_bytes());
        }
    }

    fn replay(&self) -> Tensor<2> {
        match &self.graph {
            // SAFETY: the graph keeps every buffer that it uses from being freed or reused, and
            // the writes, the replay and the read are issued in order by one caller.
            Ok(graph) => unsafe { graph.replay() }.unwrap_or_else(report_fault),
            Err(error) => report_fault(error),
        }
        self.output.clone()
    }
}
