//! Charts of the hyperparameter search.

use maud::{Markup, html};
use plotters::style::{Color, RGBColor};
use widemargin::data::sample_evenly;
use widemargin::{Hyperparameters, Metric, TrainingReport, Trial};

use super::chart::{
    ACCENT_COLOUR, Axis, MUTED_COLOUR, Mark, PRIMARY_COLOUR, Point, compute_axis_range,
    render_chart, render_legend,
};
use super::render_figure;
use crate::summary::estimator::describe_family;
use crate::summary::numbers::{format_fixed_percent, format_number, format_score, is_percentage};

const WORST_COLOUR: RGBColor = RGBColor(176, 210, 238);
const BEST_COLOUR: RGBColor = RGBColor(8, 48, 107);
const MAX_PLOTTED_TRIALS: usize = 2000;
/// The minimum width of an axis in log₂ units.
const MIN_LOG_AXIS_WIDTH: f64 = 4.0;

pub(super) fn render_search_path(training: &TrainingReport) -> anyhow::Result<Option<Markup>> {
    let metric = training.metric;
    let Some(selected) = training.best_parameters() else { return Ok(None) };
    // C and γ have other units in other families.
    let mut family_trials = training.trials.clone();
    family_trials.retain(|trial| trial.candidate.family == selected.family);
    let trials = sample_trials_by_score(&family_trials, metric);
    // The score of a trial that was stopped early covers fewer folds, and is not comparable.
    let (completed, stopped): (Vec<&Trial>, Vec<_>) =
        trials.iter().partition(|trial| trial.complete);
    let (Some(worst), Some(best), 2..) = (completed.first(), completed.last(), trials.len()) else {
        return Ok(None);
    };
    let locate_trial = |trial: &&Trial| locate_candidate(trial.candidate, trial.score);
    let selected_point = locate_candidate(selected, training.cv_score.unwrap_or(best.score));
    let mut path: Vec<Point> =
        find_incumbents(&family_trials, metric).iter().map(locate_trial).collect();
    path.push(selected_point);
    let points: Vec<Point> = trials.iter().map(locate_trial).chain(path.clone()).collect();

    let mut marks = Vec::new();
    marks.extend(stopped.iter().map(|trial| Mark::Ring(locate_trial(trial), 8, MUTED_COLOUR)));
    marks.push(Mark::Line(path, ACCENT_COLOUR));
    for trial in &completed {
        let rank =
            completed.partition_point(|other| get_gain(other, metric) <= get_gain(trial, metric));
        let colour = interpolate_colour(rank as f64 / completed.len() as f64);
        marks.push(Mark::Dot(locate_trial(trial), 13, colour.into()));
    }
    marks.push(Mark::Ring(selected_point, 22, ACCENT_COLOUR));

    let metric_name = metric.to_string();
    let y_values = points.iter().map(|point| point.1);
    let x_axis = build_log_axis("log₂ C", points.iter().map(|point| point.0));
    let y_axis = match selected.gamma {
        Some(_) => build_log_axis("log₂ γ", y_values),
        None => Axis {
            title: &metric_name,
            range: compute_axis_range(y_values, 0.02),
            format_tick: &|&score| format_score_tick(metric, score),
        },
    };
    let legend = render_legend([
        (WORST_COLOUR, format_score(metric, worst.score)),
        (BEST_COLOUR, format_score(metric, best.score)),
        (ACCENT_COLOUR, "best trial so far, ending at the selected one".into()),
    ]);
    let body = html! { (render_chart(x_axis, y_axis, marks)?) (legend) };
    let caption = format!(
        "The trials of the selected family ({}); darker is better. \
         A grey ring is a trial that was stopped before its last fold.",
        describe_family(selected.family)
    );
    Ok(Some(render_figure("Hyperparameter search", &caption, body)))
}

pub(super) fn render_score_history(training: &TrainingReport) -> anyhow::Result<Option<Markup>> {
    let metric = training.metric;
    let trials = sample_trials_by_score(&training.trials, metric);
    let incumbents = find_incumbents(&training.trials, metric);
    let (Some(best), 2..) = (incumbents.last(), trials.len()) else { return Ok(None) };
    let duration = training.trials.iter().map(|trial| trial.elapsed).fold(0.0, f64::max);
    let (unit, scale) = if duration < 1.0 { ("Milliseconds", 1000.0) } else { ("Seconds", 1.0) };
    let locate_trial = |trial: &&Trial| (scale * trial.elapsed, trial.score);

    // The trials of a generation finish together, so only its last incumbent is visible.
    let generations = incumbents.chunk_by(|left, right| left.generation == right.generation);
    let steps: Vec<Point> = generations.flat_map(<[_]>::last).map(locate_trial).collect();
    let end_times = steps.iter().skip(1).map(|step| step.0).chain([scale * duration]);
    let path = steps.iter().zip(end_times).flat_map(|(&step, end)| [step, (end, step.1)]).collect();

    // The bottom quartile would compress the score axis.
    let mut completed: Vec<_> = trials.into_iter().filter(|trial| trial.complete).collect();
    let min_gain = get_gain(completed.get(completed.len() / 4).unwrap_or(best), metric);
    completed.retain(|trial| get_gain(trial, metric) >= min_gain);
    let points: Vec<Point> = completed.iter().map(locate_trial).collect();

    let mut marks = Vec::new();
    marks.extend(points.iter().map(|&point| Mark::Dot(point, 8, MUTED_COLOUR.mix(0.8))));
    marks.push(Mark::Line(path, PRIMARY_COLOUR));
    marks.extend(steps.iter().map(|&point| Mark::Dot(point, 10, PRIMARY_COLOUR.into())));

    let mut range = compute_axis_range(steps.iter().chain(&points).map(|point| point.1), 0.005);
    if !metric.is_loss() {
        range.end = range.end.min(1.0 + 0.03 * (range.end - range.start));
    }
    let x_axis = Axis {
        title: unit,
        range: 0.0..1.04 * scale * duration,
        format_tick: &|&time| format_number(time),
    };
    let y_axis = Axis {
        title: &format!("Cross-validated {metric}"),
        range,
        format_tick: &|&score| format_score_tick(metric, score),
    };
    let legend = render_legend([
        (PRIMARY_COLOUR, "best trial so far".into()),
        (MUTED_COLOUR, "other trials above the bottom quartile".into()),
    ]);
    let caption = if incumbents[0].row_count < best.row_count {
        "The sample size increased during the search, which changes the scores."
    } else {
        "The best of many scores is optimistically biased. The test score is not."
    };
    let body = html! { (render_chart(x_axis, y_axis, marks)?) (legend) };
    Ok(Some(render_figure("Best score over time", caption, body)))
}

/// The trials that were the best so far when they finished. A larger sample resets the comparison.
fn find_incumbents(trials: &[Trial], metric: Metric) -> Vec<&Trial> {
    let mut incumbents: Vec<&Trial> = Vec::new();
    for trial in trials.iter().filter(|trial| trial.complete && trial.score.is_finite()) {
        if incumbents.last().is_none_or(|last| {
            trial.row_count > last.row_count || get_gain(trial, metric) > get_gain(last, metric)
        }) {
            incumbents.push(trial);
        }
    }
    incumbents
}

/// At most [`MAX_PLOTTED_TRIALS`] trials, from the worst score to the best.
fn sample_trials_by_score(trials: &[Trial], metric: Metric) -> Vec<&Trial> {
    let mut sample: Vec<_> = sample_evenly(trials.iter(), MAX_PLOTTED_TRIALS).collect();
    sample.retain(|trial| trial.score.is_finite());
    sample.sort_by(|left, right| get_gain(left, metric).total_cmp(&get_gain(right, metric)));
    sample
}

/// The score, negated for a loss, so that higher is better.
fn get_gain(trial: &Trial, metric: Metric) -> f64 {
    if metric.is_loss() { -trial.score } else { trial.score }
}

/// (log₂ C, log₂ γ), or (log₂ C, `score`) for a kernel without γ.
fn locate_candidate(candidate: Hyperparameters, score: f64) -> Point {
    (candidate.c.log2(), candidate.gamma.map_or(score, f64::log2))
}

fn build_log_axis(title: &str, exponents: impl Iterator<Item = f64>) -> Axis<'_> {
    let range = compute_axis_range(exponents, MIN_LOG_AXIS_WIDTH);
    Axis { title, range, format_tick: &|&exponent| format_number(exponent) }
}

/// Uses the same number of decimals for every tick.
fn format_score_tick(metric: Metric, score: f64) -> String {
    if is_percentage(metric) { format_fixed_percent(score, 2) } else { format_score(metric, score) }
}

fn interpolate_colour(quantile: f64) -> RGBColor {
    let interpolate = |worst: u8, best: u8| {
        (f64::from(worst) * (1.0 - quantile) + f64::from(best) * quantile) as u8
    };
    RGBColor(
        interpolate(WORST_COLOUR.0, BEST_COLOUR.0),
        interpolate(WORST_COLOUR.1, BEST_COLOUR.1),
        interpolate(WORST_COLOUR.2, BEST_COLOUR.2),
    )
}
