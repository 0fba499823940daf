//! SmolVLM, the verifier head and the text encoder on Burn, with their weights and inputs.

pub mod adapter;
mod card;
mod error;
pub mod pack;
pub mod picture;
pub mod smolvlm;
mod text_encoder;
pub mod verifier;
mod vocabulary;
mod weights;

pub use adapter::Adapter;
pub use error::Error;
pub use pack::Precision;
pub use text_encoder::TextEncoder;
pub use verifier::Verifier;
pub use vocabulary::Vocabulary;
pub use weights::Weights;
