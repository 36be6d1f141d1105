//! The order of the search: screen the families, tune the best, and refine them on more rows.

use super::driver::SearchDriver;
use super::families::{is_skewed, list_families, searches_class_balance};
use super::history::{Ranking, TrialHistory, TrialRecord};
use super::local_search::{run_local_search, tune_family};
use super::selection::{SelectedTrial, Selection};
use super::space::{Axis, Point};
use super::{Checkpoint, CostModel, Effort, Executor, SearchOptions, Worker};
use crate::stop::StopSignal;
use crate::{Error, EstimatorKind, Family, Solver, TargetTransform};

/// The rows on which large data is explored for one family, and for several.
const ONE_FAMILY_SAMPLE_SIZE: usize = 1000;
const SAMPLE_SIZE: usize = 4000;
/// Each later sample has this many times the rows.
const SAMPLE_GROWTH: usize = 4;
/// The samples stop growing when one fold would take more seconds of one core than this.
const MAX_FOLD_SECONDS: f64 = 2.0;
/// After a search of several families, the limit is lower, and in proportion to the final fit's rows.
const FOLD_SECONDS_PER_ROW: f64 = 2e-5;
const MIN_FOLD_SECONDS: f64 = 0.3;
/// Below this many rows, one exact fit is no slower than the leaves of several trees.
const MIN_PARTITIONED_FOLD_SIZE: usize = 20_000;
/// The rounds that a metric may get beyond those of the listed families.
const MAX_EXTRA_ROUND_COUNT: usize = 3;
/// The families that a thorough search tunes, and chooses an ensemble from.
const THOROUGH_FAMILY_COUNT: usize = 5;

pub(crate) fn run_search(
    options: &SearchOptions,
    worker: &mut Worker,
    executor: Option<&mut (dyn Executor + '_)>,
    checkpoint: Checkpoint,
    signal: &StopSignal,
) -> Result<Selection, Error> {
    let families = list_families(options, &worker.data, worker.objective());
    let mut driver = SearchDriver::new(options, worker, executor, checkpoint, signal);
    let ranking = if options.has_one_family() { Ranking::ByError } else { Ranking::ByCost };
    let mut history = TrialHistory::new(choose_first_sample_size(&driver), ranking);
    let default_point = driver.get_space(families[0])?.list_starting_points()[0];
    let default_request = driver.build_request(&history, default_point)?;
    // A perceptron has no hyperparameters to search.
    if families[0].estimator == EstimatorKind::Perceptron {
        return Selection::new(driver, &[], default_request);
    }
    let tuned_count = if options.effort == Effort::Thorough { THOROUGH_FAMILY_COUNT } else { 1 };
    let refinement_count = if history.sample_size < driver.worker.row_count() { 12 } else { 4 };
    let tuning_count =
        tuned_count.min(families.len()) * (options.trial_budget() + refinement_count);
    driver.planned_trial_count = families.len() - 1 + tuning_count;

    let tuned_families = screen_families(&mut driver, &mut history, families, tuned_count)?;
    let mut finalists = Vec::new();
    if options.effort == Effort::Thorough {
        // Each family races only against itself, since a weaker one may still improve an ensemble.
        for family in tuned_families {
            let mut own_history = history.clone();
            own_history
                .records
                .retain(|record| record.point.family == family && record.is_complete());
            tune_family(&mut driver, &mut own_history, family)?;
            search_class_balance(&mut driver, &mut own_history)?;
            finalists.extend(own_history.best_trial().cloned());
        }
        finalists.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    } else {
        tuned_families
            .into_iter()
            .try_for_each(|family| tune_family(&mut driver, &mut history, family))?;
        search_class_balance(&mut driver, &mut history)?;
    }
    if finalists.is_empty() {
        finalists.extend(history.best_trial().cloned());
    }
    while let Some(refined) = refine_on_more_rows(&mut driver, &finalists, ranking)? {
        finalists = refined;
    }
    Selection::new(driver, &finalists, default_request)
}

fn choose_first_sample_size(driver: &SearchDriver) -> usize {
    let row_count = driver.worker.row_count();
    let rare_class_size =
        (ONE_FAMILY_SAMPLE_SIZE as f64 / driver.racing.effective_fraction) as usize;
    if driver.options.is_exhaustive {
        row_count
    } else if driver.options.has_one_family() {
        round_sample_size(rare_class_size.min(SAMPLE_SIZE), row_count)
    } else {
        round_sample_size(SAMPLE_SIZE, row_count)
    }
}

/// `size`, or all `row_count` rows if that is not many more.
fn round_sample_size(size: usize, row_count: usize) -> usize {
    if row_count <= size * 3 / 2 { row_count } else { size }
}

/// Evaluates every family at its starting points, and returns the best `count` of distinct kinds.
fn screen_families(
    driver: &mut SearchDriver,
    history: &mut TrialHistory,
    mut families: Vec<Family>,
    count: usize,
) -> Result<Vec<Family>, Error> {
    if driver.options.has_one_family() {
        return Ok(families);
    }
    let mut first_families = vec![families[0]];
    if driver.options.epsilon.is_none() && is_skewed(&driver.worker.data.targets) {
        first_families.push(Family { target_transform: TargetTransform::Log, ..families[0] });
    }
    evaluate_starting_points(driver, history, &first_families)?;
    if let Some(best) = history.best_trial() {
        families
            .iter_mut()
            .for_each(|family| family.target_transform = best.point.family.target_transform);
    }
    // The first estimator's best metric sets tight thresholds for all the others.
    for same_estimator in families.chunk_by(|a, b| a.estimator == b.estimator) {
        evaluate_starting_points(driver, history, same_estimator)?;
    }
    add_metric_rounds(driver, history)?;
    let get_kind = |family: Family| {
        (family.estimator, family.scaling, std::mem::discriminant(&family.metric_learning))
    };
    let mut tuned_families: Vec<Family> = Vec::new();
    while tuned_families.len() < count {
        let is_new_estimator =
            |family: Family| tuned_families.iter().all(|other| other.estimator != family.estimator);
        let is_new_kind = |family: Family| {
            tuned_families.iter().all(|&other| get_kind(other) != get_kind(family))
        };
        let next =
            if tuned_families.len() < 2 { history.find_best(is_new_estimator) } else { None };
        let Some(record) = next.or_else(|| history.find_best(is_new_kind)) else { break };
        tuned_families.push(record.point.family);
    }
    Ok(tuned_families)
}

/// Gives the best family's metric further rounds, for as long as each is better than the last.
fn add_metric_rounds(driver: &mut SearchDriver, history: &mut TrialHistory) -> Result<(), Error> {
    for _ in 0..MAX_EXTRA_ROUND_COUNT {
        let Some(&TrialRecord { point, .. }) = history.best_trial() else { break };
        let Some(metric_learning) = point.family.metric_learning.next_round() else { break };
        let family = Family { metric_learning, ..point.family };
        driver.evaluate_rounded(history, &[Point { family, ..point }])?;
    }
    Ok(())
}

fn evaluate_starting_points(
    driver: &mut SearchDriver,
    history: &mut TrialHistory,
    families: &[Family],
) -> Result<(), Error> {
    let mut points = Vec::new();
    for &family in families {
        points.extend(driver.get_space(family)?.list_starting_points());
    }
    driver.evaluate_rounded(history, &points)
}

/// Tries the other degrees of class balance at the best point.
fn search_class_balance(
    driver: &mut SearchDriver,
    history: &mut TrialHistory,
) -> Result<(), Error> {
    let best = history
        .best_trial()
        .filter(|_| searches_class_balance(driver.options, driver.worker.objective()));
    let Some(point) = best.map(|record| record.point) else { return Ok(()) };
    let rebalance =
        |class_balance| Point { family: Family { class_balance, ..point.family }, ..point };
    driver.evaluate_rounded(history, &[0.0, 0.5, 1.0].map(rebalance))
}

/// Moves each finalist to the next larger sample, and returns the best point near it there, unless
/// there are no more rows or that is too expensive.
fn refine_on_more_rows(
    driver: &mut SearchDriver,
    finalists: &[TrialRecord],
    ranking: Ranking,
) -> Result<Option<Vec<TrialRecord>>, Error> {
    let Some(best) = finalists.first() else { return Ok(None) };
    let size = best.request.sample_size;
    let next_size = round_sample_size(size * SAMPLE_GROWTH, driver.worker.row_count());
    let fold_cost = SelectedTrial::new(best, driver).fold_cost;
    let has_kernel = best.point.family.kernel().is_some();
    let cost = CostModel::new(fold_cost, best.request.solver, has_kernel, 1);
    // Large trials use the final fit's solver, so that C and γ are tuned for it.
    let next_fold_size = fold_cost.row_count as usize * next_size / size;
    let requested_solver = driver.worker.settings.training.solver;
    let solver = match cost.choose_solver(requested_solver, driver.worker.row_count(), None) {
        Solver::Partitioned if next_fold_size > MIN_PARTITIONED_FOLD_SIZE => Solver::Partitioned,
        _ => best.request.solver,
    };
    // A still larger sample would only have more leaves of the same size.
    let is_too_large = solver == Solver::Partitioned && size > MIN_PARTITIONED_FOLD_SIZE;
    let max_fold_seconds = if driver.options.has_one_family() {
        MAX_FOLD_SECONDS
    } else {
        (FOLD_SECONDS_PER_ROW * driver.worker.row_count() as f64)
            .clamp(MIN_FOLD_SECONDS, MAX_FOLD_SECONDS)
    };
    let is_too_slow = cost.estimate_work(solver, next_fold_size) > max_fold_seconds;
    if next_size == size || is_too_large || is_too_slow || driver.signal.is_stopped() {
        return Ok(None);
    }
    driver.solver = solver;
    let mut refined = Vec::new();
    for &TrialRecord { point, .. } in finalists {
        let mut history = TrialHistory::new(next_size, ranking);
        // More rows can support a more flexible model, so the best γ tends to rise.
        driver.evaluate_rounded(&mut history, &[point, point.shift(Axis::Gamma, 1.0)])?;
        run_local_search(driver, &mut history, point.family, |point| {
            vec![
                point.shift(Axis::Gamma, 1.0),
                point.shift(Axis::C, 2.0),
                point.shift(Axis::C, -2.0),
            ]
        })?;
        refined.extend(history.best_trial().cloned());
    }
    refined.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    Ok((!refined.is_empty()).then_some(refined))
}
