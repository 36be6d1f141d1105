//! Limits on memory, iterations and time, and cancellation.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rayon::ThreadPoolBuilder;
use widemargin_svm::{CalibrationFolds, Kernel, Observer, Rows, StopReason, Svc};

use crate::formulations::{FORMULATIONS, FitConfig};
use crate::oracle::assert_report_consistent;
use crate::samples::{Sample, distance_kernels, rbf};

/// The result of `work` on one thread, and its peak allocation in bytes.
fn measure_peak_memory<R: Send>(work: impl FnOnce() -> R + Send) -> (R, usize) {
    ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| {
        let mut result = None;
        let peak = allocation_counter::measure(|| result = Some(work())).bytes_max;
        (result.unwrap(), peak as usize)
    })
}

#[test]
fn large_fit_respects_each_memory_limit_with_the_same_result() {
    const ROWS: usize = 200_000;
    let sample = Sample::curved(ROWS, 2, 1);
    let side = |row: &Vec<f64>| row[1] > (3.0 * row[0]).sin() / 2.0;
    let labels: Vec<bool> = sample.rows.iter().map(side).collect();
    let add_margin = |(row, &up): (&Vec<f64>, _)| [row[0], row[1] + if up { 0.05 } else { -0.05 }];
    let values: Vec<f64> = sample.rows.iter().zip(&labels).flat_map(add_margin).collect();
    let rows = Rows::dense(values, 2).unwrap();
    let probes = rows.select(&(0..500).collect::<Vec<_>>());
    let [small, medium, large] =
        [16 << 20, 200 << 20, 8_usize.saturating_mul(1 << 30)].map(|memory| {
            let svc = Svc::new().kernel(rbf(2.0)).c(4.0).memory(memory);
            let (model, peak) = measure_peak_memory(|| svc.fit(&rows, &labels).unwrap());
            assert!(model.report().converged());
            assert!(peak.saturating_sub(200 * ROWS) <= memory, "{peak} bytes for {memory}");
            model.decision_function(&probes).unwrap()
        });
    assert_eq!(small, large);
    assert_eq!(medium, large);
}

#[test]
fn memory_limit_holds_when_every_row_is_a_support_vector() {
    const MEMORY: usize = 2 << 20;
    let sample = Sample::curved(3000, 6, 2);
    let rows = sample.to_rows();
    let svc = Svc::new().kernel(rbf(30.0)).memory(MEMORY);
    let svc = svc.probabilities(CalibrationFolds::Seeded(0));
    let (model, peak) = measure_peak_memory(|| svc.fit(&rows, &sample.labels).unwrap());
    assert!(model.report().support_indices.len() > 2900);
    assert!(peak <= MEMORY + 400 * sample.len(), "{peak} bytes");
}

#[test]
fn memory_follows_the_nonzeros_and_not_the_feature_count() {
    const FEATURE_COUNT: u32 = 1 << 24;
    let indices: Vec<u32> = (0..400).flat_map(|row| [row % 2, 2 + row * 41_000]).collect();
    let offsets: Vec<usize> = (0..=400).map(|row| 2 * row).collect();
    let rows = Rows::sparse(offsets, indices, vec![1.0; 800], FEATURE_COUNT as usize).unwrap();
    let labels = [0, 1].repeat(200);
    for kernel in distance_kernels(0.5).into_iter().chain([Kernel::Linear]) {
        let svc = Svc::new().kernel(kernel);
        let (predicted, peak) =
            measure_peak_memory(|| svc.fit(&rows, &labels).unwrap().predict(&rows).unwrap());
        assert_eq!(predicted, labels);
        assert!(peak < FEATURE_COUNT as usize / 2, "{peak} bytes");
    }
}

#[test]
fn iteration_limit_is_reported_with_a_feasible_model() {
    let sample = Sample::curved(1200, 3, 3);
    for (formulation, max_iterations) in FORMULATIONS
        .into_iter()
        .flat_map(|formulation| [0, 25].map(|max_iterations| (formulation, max_iterations)))
    {
        let config = FitConfig { max_iterations, ..formulation.with(rbf(1.0)) };
        let fitted = config.fit(&sample);
        assert_eq!(fitted.report.stop(), StopReason::IterationLimit, "{config:?}");
        assert!(
            fitted.report.iterations() <= max_iterations
                && fitted.report.kkt_violation() > config.tolerance
        );
        assert_report_consistent(&config, &sample, &fitted);
    }
}

#[test]
fn time_limit_is_reported_with_a_model() {
    let Sample { rows, labels, .. } = Sample::curved(300, 3, 4).in_classes(3);
    let svc = Svc::new().time_limit(Duration::ZERO).probabilities(CalibrationFolds::Seeded(0));
    let model = svc.fit(&rows, &labels).unwrap();
    assert_eq!(model.report().stop(), StopReason::TimeLimit);
    assert!(model.probabilities(&rows).unwrap().iter().all(|p| (0.0..=1.0).contains(p)));
    assert!(Svc::new().time_limit(Duration::MAX).fit(&rows, &labels).unwrap().report().converged());
}

#[test]
fn observer_receives_monotonic_progress_and_cancels_with_the_current_model() {
    let Sample { rows, labels, .. } = Sample::curved(4000, 3, 5);
    let fractions = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&fractions);
    let observer = Observer::new(move |progress| {
        log.lock().unwrap().push(progress.fraction_complete);
        if progress.fraction_complete < 0.3 {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    });
    let model = Svc::new().c(10.0).observer(observer).fit(&rows, &labels).unwrap();
    assert_eq!(model.report().stop(), StopReason::Cancelled);
    let fractions = fractions.lock().unwrap();
    assert!(fractions.is_sorted() && fractions.iter().filter(|&&done| done >= 0.3).count() == 1);
    let correct_count =
        model.predict(&rows).unwrap().iter().zip(&labels).filter(|(a, b)| a == b).count();
    assert!(correct_count > 3400, "{correct_count} of 4000");
}
