//! The KKT conditions, recomputed from the model alone.

use widemargin_svm::{Kernel, SvmError};

use crate::formulations::{FORMULATIONS, FitConfig, Formulation};
use crate::oracle::{assert_optimal, assert_report_consistent, reconstruct_problems};
use crate::samples::{Sample, distance_kernels, kernels, quadratic, rbf};

/// A memory limit at which the cache holds only some of the rows.
const SMALL_MEMORY: usize = 1 << 19;

/// Fits at the corners and the middle of the usual grid of C and γ.
fn check_corners(sample: &Sample) {
    for formulation in FORMULATIONS {
        for c in [-5, 0, 15].into_iter().filter(|&c| formulation.has_c() || c == 0) {
            for gamma in [-15, -1, 3] {
                let kernels = kernels(2_f64.powi(gamma)).into_iter();
                for kernel in kernels.filter(|kernel| kernel.gamma().is_some() || gamma == -1) {
                    let config = FitConfig {
                        c: 2_f64.powi(c),
                        max_iterations: 100_000,
                        ..formulation.with(kernel)
                    };
                    let indefinite = matches!(config.kernel, Kernel::Sigmoid { .. });
                    match config.try_fit(sample, None) {
                        // Only SMO on a kernel of low rank at a high C needs more iterations than this limit.
                        Ok(fit) if c < 15 && gamma < 3 => assert_optimal(&config, sample, &fit),
                        Ok(fit) => assert_report_consistent(&config, sample, &fit),
                        Err(SvmError::NoMargin { .. }) if indefinite => {}
                        Err(error) => panic!("{config:?}: {error}"),
                    }
                }
            }
        }
    }
}

#[test]
fn dense_fits_are_optimal_at_the_corners() {
    check_corners(&Sample::curved(120, 4, 1));
}

#[test]
fn weighted_fits_are_optimal_at_the_corners() {
    check_corners(&Sample::curved(120, 4, 2).weighted());
}

#[test]
fn sparse_fits_are_optimal_at_the_corners() {
    check_corners(&Sample::curved_with_density(100, 24, 0.15, 3).sparse());
}

#[test]
fn weighted_wide_sparse_fits_are_optimal_at_the_corners() {
    check_corners(&Sample::curved_with_density(70, 160, 0.02, 4).sparse().weighted());
}

#[test]
fn fits_with_cache_eviction_are_optimal() {
    let samples = [
        Sample::curved(900, 5, 5),
        Sample::curved_with_density(500, 24, 0.15, 6).sparse().weighted(),
        Sample::curved_with_density(350, 160, 0.02, 7).sparse(),
        Sample::curved(400, 40, 8).binarized(0.1),
    ];
    for (sample, formulation) in
        samples.iter().flat_map(|sample| FORMULATIONS.map(|formulation| (sample, formulation)))
    {
        for (kernel, c) in [(rbf(0.5), 32.0), (rbf(8.0), 1.0), (quadratic(0.3), 1.0)] {
            let config = FitConfig { c, memory: SMALL_MEMORY, ..formulation.with(kernel) };
            assert_optimal(&config, sample, &config.fit(sample));
        }
    }
}

#[test]
fn laplacian_fits_are_optimal_in_every_layout() {
    let mut near_duplicates = Sample::curved(150, 6, 9).select((0..150).chain(0..150));
    near_duplicates.rows[150..].iter_mut().for_each(|row| row[0] += 1e-5);
    let samples = [
        near_duplicates,
        Sample::curved(300, 40, 5).with_scaled_indicators(),
        Sample::curved(300, 40, 8).binarized(0.6),
        Sample::curved_with_density(300, 160, 0.02, 7).sparse(),
        Sample::curved(200, 4, 13).unscaled(1.7e9),
    ];
    for sample in &samples {
        for kernel in &distance_kernels(0.2)[1..] {
            for formulation in [Formulation::Svc, Formulation::Svr] {
                let config = FitConfig {
                    c: 512.0,
                    memory: SMALL_MEMORY,
                    ..formulation.with(kernel.clone())
                };
                assert_optimal(&config, sample, &config.fit(sample));
            }
        }
    }
}

#[test]
fn thousands_of_rows_reach_the_optimum() {
    let sample = Sample::curved(5000, 3, 8).weighted();
    for formulation in FORMULATIONS {
        let config = FitConfig { c: 4.0, ..formulation.with(rbf(1.0)) };
        assert_optimal(&config, &sample, &config.fit(&sample));
    }
}

#[test]
fn high_dimensional_fits_are_optimal() {
    // Few enough rows to store the Gram matrix, and then so many that rows are loaded in batches.
    for (rows, formulations) in
        [(333, &FORMULATIONS[..]), (1500, &[Formulation::Svc, Formulation::NuSvr])]
    {
        let sample = Sample::curved(rows, 330, 16).weighted();
        for formulation in formulations {
            let config = formulation.with(rbf(0.01));
            assert_optimal(&config, &sample, &config.fit(&sample));
        }
    }
}

#[test]
fn batched_fits_with_cache_eviction_are_optimal() {
    /// Room for the rows of half of the variables.
    const MEMORY: usize = 5 << 20;
    let sample = Sample::curved(1100, 100, 17);
    for formulation in FORMULATIONS {
        let config = FitConfig { memory: MEMORY, ..formulation.with(rbf(0.1)) };
        let fitted = config.fit(&sample);
        assert!(fitted.report.support_indices.len() >= sample.len() / 2);
        assert_optimal(&config, &sample, &fitted);
    }
}

#[test]
fn large_multipliers_reach_the_optimum_across_working_sets() {
    let sample = Sample::curved(1500, 3, 9);
    for (gamma, memory) in [(2_f64.powi(-15), 1 << 30), (2_f64.powi(-9), 1 << 22), (0.05, 1 << 30)]
    {
        let config = FitConfig { c: 32768.0, memory, ..Formulation::Svc.with(rbf(gamma)) };
        assert_optimal(&config, &sample, &config.fit(&sample));
    }
}

#[test]
fn every_pair_of_classes_is_optimal() {
    let sample = Sample::curved(600, 4, 10).in_classes(5).weighted();
    for formulation in [Formulation::Svc, Formulation::NuSvc] {
        let config = formulation.with(rbf(2.0));
        let fitted = config.fit(&sample);
        assert_eq!(fitted.report.problems.len(), 10);
        assert_optimal(&config, &sample, &fitted);
    }
}

#[test]
fn repeated_and_contradictory_rows_reach_the_optimum() {
    let mut sample = Sample::curved(400, 3, 11).weighted();
    sample.rows.iter_mut().flatten().for_each(|x| *x = x.round());
    sample.values.iter_mut().for_each(|value| *value = value.round());
    for formulation in FORMULATIONS {
        let config = formulation.with(rbf(1.0));
        assert_optimal(&config, &sample, &config.fit(&sample));
    }
}

#[test]
fn a_tolerance_beyond_single_precision_is_met() {
    let sample = Sample::curved(300, 4, 12);
    for formulation in FORMULATIONS {
        let config = FitConfig { c: 8.0, tolerance: 1e-9, ..formulation.with(rbf(1.0)) };
        assert_optimal(&config, &sample, &config.fit(&sample));
    }
}

#[test]
fn unscaled_rows_reach_the_optimum() {
    for (offset, formulation) in [0.0, 1.7e9]
        .into_iter()
        .flat_map(|index| FORMULATIONS.map(|formulation| (index, formulation)))
    {
        let sample = Sample::curved(200, 4, 13).unscaled(offset);
        for gamma in [1e-6, 1e-3, 1.0] {
            let config = FitConfig { c: 100.0, ..formulation.with(rbf(gamma)) };
            assert_optimal(&config, &sample, &config.fit(&sample));
        }
    }
}

#[test]
fn report_matches_the_oracle() {
    let sample = Sample::curved(300, 4, 14);
    for formulation in
        [Formulation::Svc, Formulation::Svr, Formulation::NuSvr, Formulation::OneClass]
    {
        let config = formulation.with(rbf(1.0));
        let fitted = config.fit(&sample);
        let expected = &reconstruct_problems(&config, &sample, &fitted)[0];
        let report = fitted.report.problems[0];
        assert!((report.objective / expected.objective() - 1.0).abs() < 1e-5, "{formulation:?}");
        assert!((report.kkt_violation - expected.kkt_violation()).abs() < 5e-4, "{formulation:?}");
        let coefficients = fitted.machine.coefficients();
        assert_eq!(report.support_vector_count, coefficients.len());
        assert_eq!(
            report.bounded_support_vector_count,
            coefficients.iter().filter(|beta| beta.abs() == 1.0).count()
        );
    }
}

#[test]
fn the_oracle_rejects_a_loose_fit() {
    let sample = Sample::curved(120, 4, 15);
    for formulation in FORMULATIONS {
        let config = FitConfig { tolerance: 0.1, ..formulation.with(rbf(1.0)) };
        assert!(
            reconstruct_problems(&config, &sample, &config.fit(&sample))[0].kkt_violation() > 2e-3,
            "{formulation:?}"
        );
    }
}
