//! Gets models: from storage, else from beside the page, else from the hub.

use engine::Checkpoint;
use engine::fetch::{self, Fetched, Wanted};
use models::TextEncoder;
use trace::catalog::{PACKED_FOLDER, TEXT_ENCODER, TEXT_ENCODER_PRECISION, folder_name};
use trace::protocol::Progress;
use wasm_bindgen::JsValue;

use crate::caller::{Caller, Error};
use crate::host::{self, Abort, settle};
use crate::{network::Network, storage::Storage};

/// The page hears of progress in steps of this many bytes.
const STEP: u64 = 1 << 20;

pub struct Places {
    pub hub: String,
    /// The page's folder, with a final slash.
    pub site: String,
}

impl Places {
    pub async fn model(
        &self,
        model: &str,
        precision: &str,
        caller: &Caller,
    ) -> Result<Fetched, Error> {
        let folder = folder_name(model, precision);
        let wanted = Wanted {
            packed: Some(format!("{}{PACKED_FOLDER}/{folder}", self.site)),
            ..Wanted::from_hub(model, precision.parse().map_err(Error::other)?, &self.hub)
        };
        let mut told = None;
        let mut report = |fetch::Progress {
                              done,
                              total,
                              downloading,
                          }| {
            if told.replace(done / STEP) != Some(done / STEP) || done == total {
                caller.report(Progress::Weights {
                    done,
                    total,
                    downloading,
                });
            }
        };
        let job = async {
            let _turn = take_turn(&folder, caller).await;
            let storage = Storage::open(&folder).await;
            Ok(fetch::fetch(&wanted, &Network, Some(&storage), &mut report).await?)
        };
        caller.until_stopped(job).await
    }

    pub async fn text_encoder(&self, caller: &Caller) -> Result<TextEncoder, Error> {
        let fetched = self
            .model(TEXT_ENCODER.name, TEXT_ENCODER_PRECISION, caller)
            .await?;
        let Checkpoint {
            config,
            tokenizer,
            weights,
            ..
        } = fetched.checkpoint;
        TextEncoder::new(&config, &tokenizer, weights).map_err(Error::other)
    }
}

/// Tabs take turns with a model's storage, so that two do not download the same model.
async fn take_turn(folder: &str, caller: &Caller) -> Abort {
    let turn = Abort::new();
    let lock = |if_available| settle::<JsValue>(host::hold_lock(folder, &turn.0, if_available));
    if lock(true).await == Ok(JsValue::FALSE) {
        caller.report(Progress::Waiting);
        _ = lock(false).await;
    }
    turn
}
