//! Input gradients against central finite differences of the `f64` oracle.

use std::sync::Arc;

use widemargin_svm::{Kernel, KernelExpansion, KernelFunction, Row, SvmError};

use crate::formulations::Formulation;
use crate::oracle::{assert_close, decisions};
use crate::samples::{Sample, distance_kernels, kernels};

/// Indexed by decision function, then feature. At a symmetric kink a central difference is zero,
/// which is the convention for ties.
fn compute_finite_differences(expansion: &KernelExpansion, row: &[f64]) -> Vec<f64> {
    const STEP: f64 = 1.0 / (1 << 20) as f64;
    let shift = |feature: usize, step: f64| {
        let mut shifted = row.to_vec();
        shifted[feature] += step;
        shifted
    };
    let [forward, backward] = [STEP, -STEP].map(|step| {
        let rows: Vec<_> = (0..row.len()).map(|feature| shift(feature, step)).collect();
        decisions(expansion, &rows)
    });
    let function_count = expansion.biases().len();
    let indices =
        (0..function_count).flat_map(|function| (function..forward.len()).step_by(function_count));
    indices.map(|index| (forward[index] - backward[index]) / (2.0 * STEP)).collect()
}

/// Fits to the first 60 rows, and checks rows of the training set and new rows in both precisions.
fn assert_gradients_match(formulation: Formulation, kernel: Kernel, sample: &Sample) {
    let expansion = formulation.with(kernel).fit(&sample.select(0..60)).machine;
    for (expansion, tolerance) in [(expansion.clone(), 1e-4), (expansion.in_f64(), 1e-6)] {
        let gradients = expansion.decision_gradients(&sample.to_rows()).unwrap();
        let gradients: Vec<_> = gradients.chunks(gradients.len() / sample.len()).collect();
        for row in [0, 31, 63, 64, 69] {
            let expected = compute_finite_differences(&expansion, &sample.rows[row]);
            let context = format!("{:?} at row {row}", expansion.kernel());
            assert_close(gradients[row], &expected, tolerance, &context);
        }
    }
}

#[test]
fn gradients_match_finite_differences_for_every_kernel_and_layout() {
    let samples = [
        Sample::curved(70, 5, 1),
        Sample::curved(70, 30, 2).with_scaled_indicators(),
        Sample::curved(70, 30, 3).binarized(0.6),
        Sample::curved_with_density(70, 130, 0.02, 4).sparse(),
    ];
    for sample in samples {
        for kernel in kernels(0.2) {
            assert_gradients_match(Formulation::Svr, kernel.clone(), &sample);
            assert_gradients_match(Formulation::Svc, kernel, &sample.clone().in_classes(3));
        }
    }
}

#[test]
fn gradients_are_accurate_far_from_the_origin() {
    let mut sample = Sample::curved(70, 3, 5);
    sample.rows.iter_mut().flatten().for_each(|value| *value += 1.7e9);
    for kernel in distance_kernels(0.5) {
        assert_gradients_match(Formulation::Svc, kernel, &sample);
    }
}

#[test]
fn custom_kernel_has_no_gradient() {
    #[derive(Debug)]
    struct Dot;
    impl KernelFunction for Dot {
        fn value(&self, a: Row<'_>, b: Row<'_>) -> f64 {
            a.dot(b)
        }
    }
    let sample = Sample::curved(20, 2, 6);
    let expansion = Formulation::Svc.with(Kernel::Custom(Arc::new(Dot))).fit(&sample).machine;
    assert_eq!(expansion.decision_gradients(&sample.rows), Err(SvmError::NotDifferentiable));
}
