//! The inner loop: sequential minimal optimisation (SMO) on one working set, with the second-order
//! pair selection (WSS2) of Fan, Chen and Lin (2005).

mod row_batching;

use widemargin_simd::{Aligned, FirstIndex, Level, Real, TILE_ROWS};

use super::cache::{CacheBuffer, RowCache};
use super::schedule::get_max_size;
use super::state::{KktSummary, State};
use crate::kernel::KernelSource;

/// Above this cost per kernel value, in cycles, a missing row is computed together with others.
const MIN_PREFETCH_COST: f64 = 1.5;
/// Above this cost per kernel row, in cycles, SMO is [restricted](row_batching) to loaded variables.
const EXPENSIVE_ROW_CYCLES: f64 = 20_000.0;

/// The over-relaxation factor ω rises towards this as the iterations per loaded row grow, which
/// indicates an ill-conditioned QP. Any ω below 2 still decreases the objective.
const MAX_RELAXATION: f64 = 1.7;
/// The initial ω if some variables are already free. A cold start begins with exact steps.
const WARM_START_RELAXATION: f64 = 1.2;
/// The iterations per loaded row at which ω is halfway to its maximum.
const RELAXATION_HALF_POINT: f64 = 2.0;

/// A working set's state in contiguous arrays of `T`.
pub(super) struct Smo<'a, T: Real> {
    level: Level,
    /// The cycles per kernel value.
    cost: f64,
    /// If SMO is restricted to loaded variables, the violation at which the next batch is loaded.
    batch_tolerance: Option<f64>,
    initial_relaxation: f64,
    iterations: f64,
    state: &'a mut State,
    initial_values: Vec<f64>,
    cache: RowCache<'a, T>,
    /// Infinite where a variable is loaded, which means that its row was requested; otherwise zero.
    loaded_mask: Aligned<T>,
    loaded_count: usize,
    max_loaded_count: usize,
    diagonal: Aligned<T>,
    /// Relative to the group's threshold, so that the values that matter are near zero, where `T` has
    /// the smallest absolute error.
    gradient: Aligned<T>,
    /// The derivative of −ε|β| that is already included in `gradient`.
    included_offsets: Vec<f64>,
    /// For each group, the additive masks of I_up and I_low, which exclude the other group.
    up_offsets: Vec<Aligned<T>>,
    low_offsets: Vec<Aligned<T>>,
}

impl<'a, T: Real> Smo<'a, T> {
    pub(super) fn new(
        source: &KernelSource<'a, T>,
        state: &'a mut State,
        summary: &KktSummary,
        buffer: &'a mut CacheBuffer<T>,
        problem_size: usize,
    ) -> Self {
        let size = state.len();
        let max_loaded_count = size.min(get_max_size::<T>().pow(2) / size.next_multiple_of(64));
        let cache =
            RowCache::new(source, state.collect_points(), buffer, max_loaded_count, problem_size);
        let allocate = |value: f64| Aligned::filled(T::from_f64(value), cache.stride());
        let is_restricted =
            source.cost * size as f64 >= EXPENSIVE_ROW_CYCLES || max_loaded_count < size;
        let mut smo = Self {
            level: Level::best(),
            cost: source.cost,
            batch_tolerance: is_restricted.then_some(f64::INFINITY),
            initial_relaxation: if summary.free_count > 0 { WARM_START_RELAXATION } else { 1.0 },
            iterations: 0.0,
            initial_values: state.collect_values(),
            loaded_mask: allocate(0.0),
            loaded_count: 0,
            max_loaded_count,
            diagonal: allocate(0.0),
            gradient: allocate(0.0),
            included_offsets: vec![0.0; size],
            up_offsets: (0..state.group_count).map(|_| allocate(f64::NEG_INFINITY)).collect(),
            low_offsets: (0..state.group_count).map(|_| allocate(f64::INFINITY)).collect(),
            state,
            cache,
        };
        let midpoints = summary.groups.map(|group| group.midpoint());
        for index in 0..size {
            let variable = smo.state.variables[index];
            let gradient = smo.state.gradient[index] - midpoints[usize::from(variable.group)];
            let sign = if variable.value == 0.0 { gradient } else { variable.value };
            smo.included_offsets[index] = -smo.state.epsilon.copysign(sign);
            smo.gradient[index] = T::from_f64(gradient + smo.included_offsets[index]);
            smo.diagonal[index] = T::from_f64((source.diagonal)(variable.point));
            if !is_restricted {
                smo.update_offsets(index);
            }
        }
        smo
    }

    /// Free variables that violate `tolerance` will almost surely change. Their rows cost less in full
    /// tiles, on all threads, than one at a time.
    pub(super) fn prefetch_free_rows(&mut self, tolerance: f64) {
        let will_change = |&index: &usize| {
            self.state.variables[index].is_free() && self.gradient[index].to_f64().abs() > tolerance
        };
        let indices: Vec<usize> = (0..self.state.len()).filter(will_change).collect();
        self.load_variables(&indices);
    }

    fn load_variables(&mut self, indices: &[usize]) {
        for &index in indices {
            self.loaded_mask[index] = T::from_f64(f64::INFINITY);
            self.update_offsets(index);
        }
        self.loaded_count += indices.len();
        self.cache.prefetch_rows(indices);
    }

    #[inline]
    fn is_loaded(&self, index: usize) -> bool {
        self.loaded_mask[index] != T::default()
    }

    /// Iterates until the KKT violation is at most `tolerance`, no more rows can be loaded, or
    /// `max_iterations` is reached. Returns the number of iterations.
    pub(super) fn run(&mut self, tolerance: f64, max_iterations: u64) -> u64 {
        match self.batch_tolerance {
            Some(batch_tolerance) => {
                self.run_in_batches(batch_tolerance, tolerance, max_iterations)
            }
            None => self.iterate(tolerance, max_iterations),
        }
    }

    fn iterate(&mut self, tolerance: f64, max_iterations: u64) -> u64 {
        let mut group = 0;
        let mut converged_groups = 0;
        let mut iterations = 0;
        let mut first = self.select_first_index(group);
        // The groups alternate until all have converged with no update in between.
        while converged_groups < self.state.group_count && iterations < max_iterations {
            let second = self.select_second_index(first, group, tolerance);
            group = (group + 1) & (self.state.group_count - 1);
            if let Some(second) = second {
                first = self.update_pair(first.index, second, group);
                converged_groups = 0;
                iterations += 1;
            } else {
                first = self.select_first_index(group);
                converged_groups += 1;
            }
        }
        iterations
    }

    /// A gradient update with a step of zero.
    fn select_first_index(&mut self, group: usize) -> FirstIndex<T> {
        let any_row = &self.diagonal;
        self.level.update_gradient(
            T::default(),
            any_row,
            any_row,
            &mut self.gradient,
            &self.up_offsets[group],
        )
    }

    #[inline]
    fn select_second_index(
        &mut self,
        first: FirstIndex<T>,
        group: usize,
        tolerance: f64,
    ) -> Option<usize> {
        if !first.gradient.to_f64().is_finite() {
            return None;
        }
        self.ensure_loaded(first.index);
        self.cache.make_resident(&[first.index]);
        let second = self.level.select_second_index(
            first,
            self.cache.get_row(first.index),
            &self.diagonal,
            &self.gradient,
            &self.low_offsets[group],
            T::from_f64(self.get_min_curvature(first.index)),
        );
        // Only NaN kernel values can select the padding.
        let is_valid = second.index < self.state.len();
        (is_valid && second.kkt_violation.to_f64() > tolerance).then_some(second.index)
    }

    /// LIBSVM's τ: a smaller curvature is rounding error, or comes from an indefinite kernel.
    #[inline]
    fn get_min_curvature(&self, index: usize) -> f64 {
        2.0 * T::EPSILON * self.diagonal[index].to_f64().abs() + T::EPSILON.powi(4)
    }

    #[inline]
    fn ensure_loaded(&mut self, index: usize) {
        if !self.is_loaded(index) {
            self.load_with_violators(index);
        }
    }

    /// A tile of rows costs little more than one row, since both stream the same columns. So the
    /// largest violators that are not loaded yet are loaded too.
    #[inline(never)]
    fn load_with_violators(&mut self, index: usize) {
        let mut batch = [index; TILE_ROWS];
        let mut length = 1;
        if self.cost >= MIN_PREFETCH_COST {
            let group = usize::from(self.state.variables[index].group);
            let up_offsets = &self.up_offsets[group];
            let low_offsets = &self.low_offsets[group];
            for violator in self.level.find_violators(
                &self.gradient,
                up_offsets,
                low_offsets,
                &self.loaded_mask,
            ) {
                if length < TILE_ROWS
                    && violator < self.state.len()
                    && !batch[..length].contains(&violator)
                {
                    batch[length] = violator;
                    length += 1;
                }
            }
        }
        self.load_variables(&batch[..length]);
    }

    /// Increases βᵢ and decreases βⱼ by ω (gᵢ − gⱼ) / (Kᵢᵢ + Kⱼⱼ − 2Kᵢⱼ), clipped to their boxes, and
    /// returns the first index of `next_group`.
    #[inline]
    fn update_pair(&mut self, i: usize, j: usize, next_group: usize) -> FirstIndex<T> {
        self.ensure_loaded(j);
        self.cache.make_resident(&[i, j]);
        let row_i = self.cache.get_row(i);
        let row_j = self.cache.get_row(j);
        let variable_i = self.state.variables[i];
        let variable_j = self.state.variables[j];
        let group = usize::from(variable_i.group);
        let g_up = self.gradient[i] + self.up_offsets[group][i];
        let g_low = self.gradient[j] + self.low_offsets[group][j];
        let curvature = (row_i[i] - row_j[i]).to_f64() + (row_j[j] - row_i[j]).to_f64();
        let newton_step = (g_up - g_low).to_f64() / curvature.max(self.get_min_curvature(i));

        let upper = variable_i.get_upper_breakpoint(self.state.epsilon);
        let lower = variable_j.get_lower_breakpoint(self.state.epsilon);
        let max_increase = upper - variable_i.value;
        let max_decrease = variable_j.value - lower;
        let step = (self.compute_relaxation() * newton_step).min(max_increase).min(max_decrease);
        self.iterations += 1.0;
        // A value within rounding of its breakpoint is set to it exactly.
        let reaches = |distance: f64| step >= distance * (1.0 - 1e-12);
        self.state.variables[i].value =
            if reaches(max_increase) { upper } else { variable_i.value + step };
        self.state.variables[j].value =
            if reaches(max_decrease) { lower } else { variable_j.value - step };
        self.update_offsets(i);
        self.update_offsets(j);
        self.level.update_gradient(
            T::from_f64(step),
            self.cache.get_row(i),
            self.cache.get_row(j),
            &mut self.gradient,
            &self.up_offsets[next_group],
        )
    }

    /// Successive over-relaxation: the factor ω on the Newton step.
    #[inline]
    fn compute_relaxation(&self) -> f64 {
        let half_point = RELAXATION_HALF_POINT * self.loaded_count as f64;
        let progress = self.iterations / (self.iterations + half_point);
        self.initial_relaxation + (MAX_RELAXATION - self.initial_relaxation) * progress
    }

    #[inline]
    fn update_offsets(&mut self, index: usize) {
        let group = usize::from(self.state.variables[index].group);
        (self.up_offsets[group][index], self.low_offsets[group][index]) =
            self.compute_offsets(index);
    }

    #[inline]
    fn compute_offsets(&self, index: usize) -> (T, T) {
        let variable = &self.state.variables[index];
        let up_offset = variable.get_up_offset(self.state.epsilon) - self.included_offsets[index];
        let low_offset = variable.get_low_offset(self.state.epsilon) - self.included_offsets[index];
        (T::from_f64(up_offset), T::from_f64(low_offset))
    }

    /// (index, −Δβ) for each variable that has changed.
    pub(super) fn iter_changes(&self) -> impl Iterator<Item = (usize, f64)> {
        let values = self.state.variables.iter().zip(&self.initial_values);
        let changes = values.map(|(variable, initial)| initial - variable.value);
        changes.enumerate().filter(|&(_, change)| change != 0.0)
    }

    /// Updates the state's `f64` gradient from the cached rows.
    pub(super) fn write_gradient(mut self) {
        let (indices, changes): (Vec<_>, Vec<_>) = self.iter_changes().unzip();
        let size = self.state.len();
        self.state.gradient.resize(self.cache.stride(), 0.0);
        for (indices, changes) in indices.chunks(TILE_ROWS).zip(changes.chunks(TILE_ROWS)) {
            self.cache.make_resident(indices);
            let mut rows = [(T::default(), &[][..]); TILE_ROWS];
            for ((row, &index), &change) in rows.iter_mut().zip(indices).zip(changes) {
                *row = (T::from_f64(change), self.cache.get_row(index));
            }
            self.level.add_rows(&rows[..indices.len()], &mut self.state.gradient);
        }
        self.state.gradient.truncate(size);
    }
}
