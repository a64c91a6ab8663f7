//! Working memory that a thread reuses. Clearing it anew would take a tenth of a network's time.

use std::cell::RefCell;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Range};

use bytemuck::Pod;

const CACHE_LINE_BYTES: usize = 64;

thread_local! {
    /// The last is the likeliest to be in the cache still.
    static SPARE: RefCell<Vec<Vec<u8>>> = const { RefCell::new(Vec::new()) };
}

/// Starts on a cache line, and holds whatever its last user left.
pub(crate) struct Buffer<T> {
    bytes: Vec<u8>,
    used: Range<usize>,
    element: PhantomData<T>,
}

impl<T: Pod> Buffer<T> {
    pub fn stale(length: usize) -> Self {
        let size = length * size_of::<T>();
        let fits = |bytes: &Vec<u8>| bytes.len() >= size + CACHE_LINE_BYTES;
        let bytes = SPARE.with_borrow_mut(|spare| match spare.iter().rposition(fits) {
            Some(index) => spare.remove(index),
            None => {
                // It takes a smaller one's place, so no more are kept than were ever in use at once.
                spare.pop();
                vec![0; size + CACHE_LINE_BYTES]
            }
        });
        let start = bytes.as_ptr().align_offset(CACHE_LINE_BYTES);
        Self { bytes, used: start..start + size, element: PhantomData }
    }
}

impl<T: Pod> Deref for Buffer<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.bytes[self.used.clone()])
    }
}

impl<T: Pod> DerefMut for Buffer<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.bytes[self.used.clone()])
    }
}

impl<T> Drop for Buffer<T> {
    fn drop(&mut self) {
        SPARE.with_borrow_mut(|spare| spare.push(std::mem::take(&mut self.bytes)));
    }
}
