//! Sets of points as bit masks. Nearby points have nearby indices, so a neighbourhood of thousands
//! takes a few dozen words.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use widemargin_simd::{PanelMask, Panels};

/// The points in a panel, which is the unit of every search, and the bits in a word.
pub(crate) const PANEL_WIDTH: usize = Panels::<f32>::WIDTH;

/// The indices of the set bits, ascending.
pub(crate) fn iterate_bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        lowest
    })
}

pub(crate) fn iterate_points(mask: PanelMask) -> impl Iterator<Item = usize> {
    iterate_bits(mask.columns).map(move |column| mask.panel as usize * PANEL_WIDTH + column)
}

pub(crate) fn mask_point(point: usize) -> PanelMask {
    PanelMask { panel: (point / PANEL_WIDTH) as u32, columns: 1 << (point % PANEL_WIDTH) }
}

/// A set of points that many threads can insert into.
#[derive(Debug)]
pub(crate) struct AtomicBitSet(Vec<AtomicU64>);

impl AtomicBitSet {
    pub(crate) fn new(point_count: usize) -> Self {
        Self((0..point_count.div_ceil(PANEL_WIDTH)).map(|_| AtomicU64::new(0)).collect())
    }

    pub(crate) fn insert(&self, PanelMask { panel, columns }: PanelMask) {
        let word = &self.0[panel as usize];
        // Most insertions are redundant, and a load does not invalidate other cores' cache lines.
        if word.load(Relaxed) & columns != columns {
            word.fetch_or(columns, Relaxed);
        }
    }

    /// The points of `mask` that are not in the set.
    pub(crate) fn subtract_from(&self, mask: PanelMask) -> PanelMask {
        PanelMask { columns: mask.columns & !self.0[mask.panel as usize].load(Relaxed), ..mask }
    }

    pub(crate) fn contains(&self, point: usize) -> bool {
        self.subtract_from(mask_point(point)).columns == 0
    }
}
