//! Cache-aligned buffers.

use std::ops::{Deref, DerefMut};

use crate::real::Real;

const CACHE_LINE: usize = 64;

/// A buffer that starts on a cache line, since a vector load across two lines costs double.
#[derive(Debug, Default)]
pub struct Aligned<T> {
    storage: Vec<T>,
    start: usize,
    len: usize,
}

impl<T: Real> Aligned<T> {
    /// `len` copies of `value`. Zeros take no memory until they are written.
    pub fn filled(value: T, len: usize) -> Self {
        let padding = CACHE_LINE / size_of::<T>();
        let storage = vec![value; len + padding];
        let start = storage.as_ptr().align_offset(CACHE_LINE).min(padding);
        Self { storage, start, len }
    }

    /// `len` zeros.
    pub fn zeroed(len: usize) -> Self {
        Self::filled(T::default(), len)
    }

    /// Returns `len` elements with unspecified values, reallocating if the buffer is shorter.
    pub fn get_scratch(&mut self, len: usize) -> &mut [T] {
        if self.len < len {
            *self = Self::zeroed(len);
        }
        &mut self[..len]
    }

    /// Empties the buffer and reserves `capacity` elements, which take no memory until
    /// [`set_len`](Self::set_len) reaches them.
    pub fn reserve(&mut self, capacity: usize) {
        let padding = CACHE_LINE / size_of::<T>();
        if self.storage.capacity() < capacity + padding {
            self.storage = Vec::new();
            self.storage.reserve_exact(capacity + padding);
            self.start = self.storage.as_ptr().align_offset(CACHE_LINE).min(padding);
        }
        self.set_len(0);
    }

    /// Sets the length, within the reserved capacity. New elements have unspecified values.
    #[inline]
    pub fn set_len(&mut self, len: usize) {
        if self.storage.len() < self.start + len {
            self.storage.resize(self.start + len, T::default());
        }
        self.len = len;
    }
}

impl<T: Real> Clone for Aligned<T> {
    fn clone(&self) -> Self {
        let mut copy = Self::zeroed(self.len);
        copy.copy_from_slice(self);
        copy
    }
}

impl<T> Deref for Aligned<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.storage[self.start..self.start + self.len]
    }
}

impl<T> DerefMut for Aligned<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.storage[self.start..self.start + self.len]
    }
}
