//! A picture as the decoder sees it.

use std::rc::Rc;

/// `[image tokens, width]`. Encoding is the slow part of a run, so these are kept and shared.
#[derive(Clone, Debug, PartialEq)]
pub struct Features(pub(crate) Rc<[f32]>);

impl Features {
    /// Little-endian f32, for [`crate::Engine::read_features`].
    pub fn as_bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }
}
