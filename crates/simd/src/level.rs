//! Run-time selection of the instruction set.

/// An instruction set that this CPU supports. Its methods are the primitives.
#[derive(Debug, Clone, Copy)]
pub struct Level(pub(crate) fearless_simd::Level);

impl Level {
    /// The widest level of this CPU.
    #[inline]
    pub fn best() -> Self {
        Self(fearless_simd::Level::new())
    }

    /// Every level of this CPU, so that tests can check each.
    pub fn available() -> Vec<Self> {
        let best = fearless_simd::Level::new();
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let levels = [
            best.as_avx512().map(fearless_simd::Level::Avx512),
            best.as_avx2().map(fearless_simd::Level::Avx2),
            best.as_sse4_2().map(fearless_simd::Level::Sse4_2),
            Some(fearless_simd::Level::baseline()),
        ];
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        let levels = [Some(best)];
        levels.into_iter().flatten().map(Self).collect()
    }

    /// The width of this level's vectors, in bits.
    pub fn bits(self) -> usize {
        use fearless_simd::prelude::*;
        fn get_bits<S: Simd>(_: S) -> usize {
            S::u8s::LEN * 8
        }
        fearless_simd::dispatch!(self.0, simd => get_bits(simd))
    }
}
