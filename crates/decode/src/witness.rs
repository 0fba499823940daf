//! Who is told of a run's events.

use trace::Event;

/// A plain listener only sees events. One that follows an earlier run may also settle near ties
/// the way that run did.
pub trait Witness {
    fn see(&mut self, event: Event);

    /// Whether the run may stop here.
    fn has_seen_enough(&self) -> bool {
        false
    }

    /// The token to take. `miss` says by how much another one lost.
    fn token(&mut self, chosen: u32, _miss: &dyn Fn(u32) -> f32) -> u32 {
        chosen
    }

    /// The position at which a retry must differ. `miss` says by how much another one lost.
    fn fork(&mut self, chosen: usize, _miss: &dyn Fn(usize) -> f32) -> usize {
        chosen
    }

    /// Where to end a sentence early, if anywhere. `miss` says by how much another answer lost.
    fn ending(
        &mut self,
        chosen: Option<usize>,
        _miss: &dyn Fn(Option<usize>) -> f32,
    ) -> Option<usize> {
        chosen
    }

    /// The ⟨UN⟩ curve to judge a phrase by.
    fn curve(&mut self, measured: Vec<f32>) -> Vec<f32> {
        measured
    }
}

impl<F: FnMut(Event)> Witness for F {
    fn see(&mut self, event: Event) {
        self(event);
    }
}
