//! Small problems with known answers, that are sensitive to rounding or scale.

use widemargin_svm::{Kernel, NuSvc, NuSvr, OneClass, StopReason, Svc, SvmError, Svr};

use crate::oracle::assert_close;
use crate::samples::{Sample, column, rbf};

#[test]
fn unscaled_linear_problem_reports_the_iteration_limit_and_converges_when_scaled() {
    let labels = [0, 1, 0, 1];
    let svc = Svc::new().kernel(Kernel::Linear).c(1000.0).max_iterations(100_000);
    // An iteration changes a multiplier by about 1e-6 here, and two of them must reach 1000.
    let unscaled = svc.fit(&column(&[1000.0, 2000.0, 3000.0, 4000.0]), &labels).unwrap();
    assert_eq!(unscaled.report().stop(), StopReason::IterationLimit);
    assert!(unscaled.report().stop().to_string().contains("scale the features"));

    // The margins pass through the end points, so w = 2/3, and each middle row has a hinge loss of 4/3.
    let scaled = svc.fit(&column(&[1.0, 2.0, 3.0, 4.0]), &labels).unwrap();
    assert!(scaled.report().converged());
    assert_close(&[scaled.report().objective()], &[-8000.0 / 3.0 - 2.0 / 9.0], 0.15, "objective");
}

#[test]
fn large_constant_feature_does_not_cancel_a_small_one() {
    let rows = [[1.0, 5001.0], [2.0, 5001.0]];
    let kernel = Kernel::Polynomial { gamma: 1.0, coef0: 0.0, degree: 2 };
    let model = Svc::new().kernel(kernel).fit(&rows, &[0, 1]).unwrap();
    assert_eq!(model.predict(&rows).unwrap(), [0, 1]);
}

/// Two rows are both on the margin, with multipliers of 1 / (1 − K(x, z)).
fn check_two_rows(values: [f64; 2], gamma: f64, c: f64) {
    let rows = column(&values);
    let model = Svc::new().kernel(rbf(gamma)).c(c).fit(&rows, &[0, 1]).unwrap();
    let multiplier = -1.0 / (-gamma * (values[1] - values[0]).powi(2)).exp_m1();
    let actual = model.machine().coefficients();
    assert_close(actual, &[-multiplier, multiplier], 1e-6 * multiplier, "multipliers");
    assert_close(&model.decision_function(&rows).unwrap(), &[-1.0, 1.0], 1e-3, "decisions");
}

#[test]
fn tiny_gamma_still_separates_rows() {
    check_two_rows([0.0, 1.0], 1e-8, 1e9);
}

#[test]
fn timestamps_keep_their_differences() {
    check_two_rows([1_700_000_001.0, 1_700_000_003.0], 1.0, 10.0);
}

#[test]
fn kernel_values_up_to_1e140_fit_and_larger_ones_overflow() {
    let rows = column(&[1000.0, -900.0, 800.0]);
    // The largest kernel value is 10^(6 · degree).
    let fit = |degree| {
        let kernel = Kernel::Polynomial { gamma: 1.0, coef0: 0.0, degree };
        Svc::new().kernel(kernel).fit(&rows, &[1, -1, 1])
    };
    for degree in [9, 21] {
        let model = fit(degree).unwrap();
        assert_eq!(model.predict(&rows).unwrap(), [1, -1, 1], "degree {degree}");
        assert_eq!(model.predict(&[[1e100]]), Err(SvmError::Overflow), "degree {degree}");
    }
    for degree in [25, 401] {
        assert_eq!(fit(degree).unwrap_err(), SvmError::Overflow, "degree {degree}");
    }
}

#[test]
fn infinite_c_gives_the_hard_margin_for_any_weights() {
    let rows = column(&[-3.0, 0.0, 0.01, 5.0, 9.0]);
    let svc = Svc::new().kernel(Kernel::Linear).c(f64::INFINITY);
    let model = svc.fit_weighted(&rows, &[0, 0, 1, 1, 0], &[1.0, 1e-20, 1e20, 1.0, 0.0]).unwrap();
    assert!(model.report().converged());
    assert_close(&model.machine().linear_weights().unwrap()[0], &[200.0], 0.2, "weight");
    assert_close(model.machine().biases(), &[-1.0], 1e-3, "bias");
}

#[test]
fn infinite_c_keeps_every_residual_within_epsilon() {
    let Sample { rows, values, .. } = Sample::curved(60, 4, 2);
    let svr = Svr::new().c(f64::INFINITY).epsilon(0.05).fit(&rows, &values).unwrap();
    assert_close(&svr.predict(&rows).unwrap(), &values, 0.052, "ε-SVR");
    let nu_svr = NuSvr::new().c(f64::INFINITY).fit(&rows, &values).unwrap();
    assert_close(&nu_svr.predict(&rows).unwrap(), &values, 0.005, "ν-SVR");
}

#[test]
fn infinite_c_on_contradictory_rows_is_an_error() {
    let result = Svc::new().c(f64::INFINITY).fit(&column(&[0.0, 1.0, 1.0, 2.0]), &[0, 0, 1, 1]);
    assert!(matches!(result, Err(SvmError::HardMarginInfeasible { .. })), "{result:?}");
}

#[test]
fn a_tiny_nu_leaves_at_most_the_end_points_outside() {
    let rows: Vec<_> = (0..50).map(|index| [f64::from(index) / 49.0]).collect();
    let model = OneClass::new().nu(1e-5).kernel(rbf(1.0)).fit(&rows).unwrap();
    assert_eq!(model.predict(&rows).unwrap()[1..49], [true; 48]);
    assert_eq!(model.predict(&[[-0.5], [1.5]]).unwrap(), [false; 2]);
}

#[test]
fn nu_svc_resolves_a_margin_below_the_tolerance() {
    // As γ vanishes, K tends to 1 − γ‖x − z‖², which has the linear kernel's ν-SVC.
    let Sample { rows, labels, .. } = Sample::curved(200, 4, 1);
    let decisions = |kernel| {
        let model = NuSvc::new().nu(0.6).kernel(kernel).fit(&rows, &labels).unwrap();
        model.decision_function(&rows).unwrap()
    };
    assert_close(&decisions(rbf(1e-7)), &decisions(Kernel::Linear), 0.3, "decisions");
}

#[test]
fn nu_bounds_the_support_vector_fraction_in_regression() {
    let (rows, values): (Vec<_>, Vec<_>) = (0..20).map(f64::from).map(|x| ([x], x.sin())).unzip();
    for (nu, min_count) in [(0.2, 4), (0.8, 16)] {
        let model = NuSvr::new().nu(nu).fit(&rows, &values).unwrap();
        assert!(model.report().support_indices.len() >= min_count, "nu = {nu}");
    }
}

#[test]
fn one_class_with_tiny_gamma_still_rejects_a_fraction_nu() {
    let rows = Sample::curved(400, 4, 3).rows;
    let model = OneClass::new().nu(0.1).kernel(rbf(1e-6)).fit(&rows).unwrap();
    let outlier_count =
        model.predict(&rows).unwrap().iter().filter(|&&is_inlier| !is_inlier).count();
    // In the limit this is a ball in four dimensions, whose surface has at most five free rows.
    assert!(outlier_count.abs_diff(40) <= 5, "{outlier_count} outliers");
}

#[test]
fn nu_svc_with_tiny_nu_is_the_hard_margin() {
    // With ν n ≤ 1 no coefficient reaches its bound, so the smallest y f(x) is 1.
    let Sample { rows, labels, .. } = Sample::curved(200, 6, 4);
    for nu in [1e-3, 1e-5] {
        let model = NuSvc::new().nu(nu).kernel(rbf(1.0)).fit(&rows, &labels).unwrap();
        let decisions = model.decision_function(&rows).unwrap();
        let margins =
            decisions.iter().zip(&labels).map(|(f, &label)| if label == 1 { *f } else { -f });
        assert_close(&[margins.fold(f64::INFINITY, f64::min)], &[1.0], 0.1, "smallest margin");
    }
}
