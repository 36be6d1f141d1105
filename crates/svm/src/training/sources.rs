//! The source of a training set's kernel values in each precision.

use std::sync::OnceLock;

use widemargin_data::Rows;
use widemargin_simd::Real;

use crate::error::SvmError;
use crate::kernel::{
    FeatureLayout, GramMatrix, Kernel, KernelMatrix, KernelSource, KernelSources,
    LOOKUP_BLOCK_WIDTH, NormStatistics, Points, Precision, RowSource, estimate_direct_cost,
};

/// With fewer terms, recomputing a tile sum is as fast as reading it from memory.
const MIN_STORED_TERMS: f64 = 40.0;
/// Fewer fits use too few of the Gram matrix's entries to amortise it.
const MIN_STORED_FITS: usize = 4;
/// The exception is few rows with many features: most become support vectors, and symmetry halves the work.
const HIGH_DIMENSIONAL_TERMS: f64 = 256.0;
const HIGH_DIMENSIONAL_ROWS_PER_TERM: f64 = 1.5;
/// That matrix is computed without polling the deadline, so its cost in cycles is limited.
const MAX_UNINTERRUPTED_CYCLES: f64 = 2e9;
/// The solver plans for a stored Gram matrix up to this size, whatever the actual memory budget.
const PLANNED_GRAM_BYTES: usize = 1 << 29;
/// The cycles per value of a stored Gram matrix and of a precomputed kernel.
const STORED_COST: f64 = 1.0;
const PRECOMPUTED_COST: f64 = 2.0;

/// Determines whether a [`TrainingSet`](crate::TrainingSet) stores the distances or inner products of
/// all pairs of rows.
#[derive(Debug, Clone, Copy)]
pub struct GramCacheOptions {
    /// The approximate number of fits that will use the set.
    pub fit_count: usize,
    /// The memory limit of the matrix, in bytes. It affects only speed.
    pub memory: usize,
}

#[derive(Debug)]
pub(super) enum KernelData {
    /// For precomputed and custom kernels, which use the caller's rows.
    Opaque,
    Tiled(Box<TiledData>),
}

#[derive(Debug)]
pub(super) struct TiledData {
    layout: FeatureLayout,
    single_points: Points<f32>,
    double_points: OnceLock<Points<f64>>,
    statistics: NormStatistics,
    gram: Option<GramMatrix<f32>>,
    plans_for_gram: bool,
}

impl KernelData {
    pub(super) fn new(
        rows: &Rows,
        members: &[u32],
        kernel: &Kernel,
        options: GramCacheOptions,
    ) -> Self {
        if kernel.is_opaque() {
            return Self::Opaque;
        }
        let layout = FeatureLayout::new(rows, members, kernel.geometry());
        let single_points = Points::new(&layout, rows, members, true);
        let statistics = single_points.compute_statistics();
        let term_count = statistics.mean_term_count;
        let point_count = members.len() as f64;
        let is_reused = options.fit_count >= MIN_STORED_FITS && term_count >= MIN_STORED_TERMS;
        let is_high_dimensional = term_count
            >= HIGH_DIMENSIONAL_TERMS.max(point_count / HIGH_DIMENSIONAL_ROWS_PER_TERM)
            && statistics.estimate_cost::<f32>() * point_count.powi(2) / 2.0
                <= MAX_UNINTERRUPTED_CYCLES;
        // An inverted index is expensive to build for each working set, and text needs most rows anyway.
        let is_faster = is_reused || is_high_dimensional || layout.rare_count() > 0;
        let bytes = GramMatrix::<f32>::estimate_bytes(members.len());
        let gram = (is_faster && bytes <= options.memory)
            .then(|| GramMatrix::new(&layout, &single_points, members.len()));
        let plans_for_gram = is_faster && bytes <= PLANNED_GRAM_BYTES;
        let double_points = OnceLock::new();
        Self::Tiled(Box::new(TiledData {
            layout,
            single_points,
            double_points,
            statistics,
            gram,
            plans_for_gram,
        }))
    }

    /// Calls `work` with the kernel matrix of the `rows` and `members` that were passed to `new`.
    pub(super) fn with_sources<R>(
        &self,
        rows: &Rows,
        members: &[u32],
        kernel: &Kernel,
        work: impl for<'s> FnOnce(KernelSources<'s>) -> Result<R, SvmError>,
    ) -> Result<R, SvmError> {
        let data = match self {
            Self::Opaque if kernel.is_opaque() => {
                return with_untiled_sources(rows, members, kernel, work);
            }
            Self::Tiled(data)
                if !kernel.is_opaque() && data.layout.geometry == kernel.geometry() =>
            {
                data
            }
            _ => {
                return Err(SvmError::Mismatch(
                    "the training set was prepared for another kind of kernel",
                ));
            }
        };
        let layout = &data.layout;
        let get_double_points =
            || data.double_points.get_or_init(|| Points::new(layout, rows, members, false));
        let allows_f32 = data.statistics.select_precision(kernel) == Ok(Precision::F32);
        let statistics =
            if allows_f32 { data.statistics } else { get_double_points().compute_statistics() };
        if statistics.select_precision(kernel)? == Precision::Direct {
            return with_untiled_sources(rows, members, kernel, work);
        }
        let diagonal = |point: u32| compute_diagonal(rows, members[point as usize], kernel);
        let transform = kernel.transform(layout.pairing());
        let mut single = KernelSource::new(
            KernelMatrix::Tiled { layout, points: &data.single_points, transform },
            &diagonal,
            statistics.estimate_cost::<f32>(),
            statistics.estimate_unit_error(kernel, <f32 as Real>::EPSILON),
        );
        if data.plans_for_gram {
            single = KernelSource {
                cost: STORED_COST,
                block_width: LOOKUP_BLOCK_WIDTH,
                repacks_cheaply: false,
                ..single
            };
        }
        if let Some(gram) = &data.gram {
            single.matrix = KernelMatrix::Stored { gram, transform };
        }
        let get_double = || {
            KernelSource::new(
                KernelMatrix::Tiled { layout, points: get_double_points(), transform },
                &diagonal,
                statistics.estimate_cost::<f64>(),
                statistics.estimate_unit_error(kernel, f64::EPSILON),
            )
        };
        work(KernelSources { single: allows_f32.then_some(single), get_double: &get_double })
    }
}

/// The values of these sources are exact until they are rounded to the solver's type.
fn with_untiled_sources<R>(
    rows: &Rows,
    members: &[u32],
    kernel: &Kernel,
    work: impl for<'s> FnOnce(KernelSources<'s>) -> Result<R, SvmError>,
) -> Result<R, SvmError> {
    let diagonal: Vec<f64> =
        members.iter().map(|&row| compute_diagonal(rows, row, kernel)).collect();
    let max_norm = diagonal.iter().map(|value| value.abs()).fold(0.0, f64::max);
    let statistics = NormStatistics { max_norm, ..NormStatistics::default() };
    let diagonal = |point: u32| diagonal[point as usize];
    let allows_f32 = statistics.select_precision(&Kernel::Linear)? == Precision::F32;
    let single =
        allows_f32.then(|| build_untiled_source(rows, members, kernel, &diagonal, statistics));
    work(KernelSources {
        single,
        get_double: &|| build_untiled_source(rows, members, kernel, &diagonal, statistics),
    })
}

fn build_untiled_source<'s, T: Real>(
    rows: &'s Rows,
    members: &'s [u32],
    kernel: &'s Kernel,
    diagonal: &'s (dyn Fn(u32) -> f64 + Sync),
    statistics: NormStatistics,
) -> KernelSource<'s, T> {
    let points = RowSource::Members(rows, members);
    let (matrix, cost) = match kernel {
        Kernel::Precomputed => (
            KernelMatrix::Precomputed { queries: points, column_indices: members },
            PRECOMPUTED_COST,
        ),
        _ => (
            KernelMatrix::Direct { queries: points, columns: points, kernel },
            estimate_direct_cost(rows),
        ),
    };
    KernelSource::new(
        matrix,
        diagonal,
        cost,
        statistics.estimate_unit_error(&Kernel::Linear, T::EPSILON),
    )
}

/// K(x, x) for the row with this `index`.
fn compute_diagonal(rows: &Rows, index: u32, kernel: &Kernel) -> f64 {
    if kernel.geometry().is_distance() {
        return 1.0;
    }
    let row = rows.row(index as usize);
    if matches!(kernel, Kernel::Precomputed) {
        row.get(index as usize)
    } else {
        kernel.value(row, row)
    }
}
