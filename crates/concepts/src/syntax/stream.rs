//! A list that knows how much of itself more text could still change.
//!
//! Each pass reads its input only through [`Stream::get`]. Once it has looked at an item that may
//! change, or past the end, all that it writes from then on may change too. So what is settled is
//! settled by construction, however far a rule looks ahead.

use std::cell::Cell;

pub(crate) struct Stream<T> {
    pub items: Vec<T>,
    /// How many items are final. `usize::MAX` says that the end is final too.
    pub settled: usize,
    looked_too_far: Cell<bool>,
}

impl<T> Stream<T> {
    pub fn new(items: Vec<T>, settled: usize) -> Self {
        Self {
            items,
            settled,
            looked_too_far: Cell::new(false),
        }
    }

    pub fn get(&self, index: usize) -> Option<&T> {
        if index >= self.settled {
            self.looked_too_far.set(true);
        }
        self.items.get(index)
    }

    /// Runs a pass. `step` reads from an index on, may push to the output, and returns the next index.
    pub fn map<U>(&self, mut step: impl FnMut(usize, &T, &mut Vec<U>) -> usize) -> Stream<U> {
        let mut output = Vec::with_capacity(self.items.len());
        let (mut index, mut settled) = (0, 0);
        while let Some(item) = self.get(index) {
            index = step(index, item, &mut output);
            if !self.looked_too_far.get() {
                settled = output.len();
            }
        }
        Stream::new(
            output,
            if self.looked_too_far.get() {
                settled
            } else {
                usize::MAX
            },
        )
    }
}
