//! An output buffer that several threads fill at once.

use std::marker::PhantomData;

/// Tasks own strips of columns, which safe slices cannot express.
pub struct Shared<'a, T> {
    start: *mut T,
    length: usize,
    borrow: PhantomData<&'a mut [T]>,
}

// SAFETY: `part` hands each element to one thread only.
unsafe impl<T: Send> Sync for Shared<'_, T> {}

impl<'a, T> Shared<'a, T> {
    pub fn new(buffer: &'a mut [T]) -> Self {
        Self {
            start: buffer.as_mut_ptr(),
            length: buffer.len(),
            borrow: PhantomData,
        }
    }

    /// # Safety
    ///
    /// Parts that are alive at the same time must not overlap.
    #[inline(always)]
    pub unsafe fn part(&self, at: usize, length: usize) -> &'a mut [T] {
        assert!(at + length <= self.length);
        // SAFETY: in bounds by the check above, and exclusive by the caller's promise.
        unsafe { std::slice::from_raw_parts_mut(self.start.add(at), length) }
    }
}
