//! Curves and importances.

use widemargin::{Dataset, Kernel, Metric, Pipeline, Rows};

use crate::support::{Sample, build_column, fit_checked};

fn build_fixed_pipeline() -> Pipeline {
    Pipeline::new().c(8.0).gamma(2.0)
}

#[test]
fn the_roc_curve_steps_through_the_rows_by_falling_score() {
    let train = build_column([-2.0, -1.0, 1.0, 2.0]);
    let train = Dataset::classes(&train, &["a", "a", "b", "b"]).unwrap();
    let test = build_column([3.0, 2.0, 1.0, -1.0]);
    let test = Dataset::classes(&test, &["b", "a", "b", "a"]).unwrap();
    let linear =
        Pipeline::new().kernel(Kernel::Linear).scaling(widemargin::Scaling::MinMax).c(100.0);
    for (pipeline, class) in [(linear.clone(), "b"), (linear.positive("a"), "a")] {
        let curves = fit_checked(&pipeline, &train)
            .predict_dataset(&test)
            .unwrap()
            .compute_curves()
            .unwrap();
        let [curve] = curves.as_slice() else { panic!("{curves:?}") };
        assert_eq!((curve.class.as_str(), curve.auc), (class, 0.75));
        assert_eq!(curve.roc, [(0.0, 0.0), (0.0, 0.5), (0.5, 0.5), (0.5, 1.0), (1.0, 1.0)]);
    }
}
#[test]
fn the_area_under_a_roc_curve_is_the_fraction_of_pairs_in_the_right_order() {
    let (train, test) = (Sample::generate_disc(40, 1), Sample::generate_disc(150, 2));
    let model = fit_checked(
        &build_fixed_pipeline().metric(Metric::Auc).positive(0),
        &train.to_classification(),
    );
    let scores = model.decision_function(&test.rows).unwrap();
    let of = |class| scores.iter().zip(&test.labels).filter(move |row| *row.1 == class);
    let right = of(0).map(|inner| of(1).filter(|outer| outer.0 > inner.0).count()).sum::<usize>();
    let expected = right as f64 / (of(0).count() * of(1).count()) as f64;

    let curves =
        model.predict_dataset(&test.to_classification()).unwrap().compute_curves().unwrap();
    assert_eq!((curves.len(), curves[0].class.as_str()), (1, "0"));
    assert!(expected < 1.0 && (curves[0].auc - expected).abs() < 1e-12);
}

#[test]
fn calibration_bins_add_up_to_the_rows_and_their_probabilities() {
    let (train, test) = (Sample::generate_disc(100, 1), Sample::generate_disc(150, 2));
    let model =
        fit_checked(&build_fixed_pipeline().probabilities(true), &train.to_classification());
    let bins =
        model.predict_dataset(&test.to_classification()).unwrap().compute_calibration_curve();
    let predicted: f64 = model.probabilities(&test.rows).unwrap().iter().skip(1).step_by(2).sum();
    let observed = f64::from(test.labels.iter().sum::<u32>());
    assert!(
        (bins.iter().map(|bin| bin.weight * bin.predicted).sum::<f64>() - predicted).abs() < 1e-9
    );
    assert!(
        (bins.iter().map(|bin| bin.weight * bin.observed).sum::<f64>() - observed).abs() < 1e-9
    );
    assert!(bins.len() > 2 && bins.is_sorted_by(|a, b| a.predicted < b.predicted));
}

#[test]
fn a_noise_feature_has_no_importance() {
    let (train, test) = (Sample::generate_disc(300, 1), Sample::generate_disc(1000, 2));
    let cases = [
        (train.to_classification(), test.to_classification()),
        (train.to_regression(), test.to_regression()),
    ];
    for (train, test) in cases {
        let columns = fit_checked(&build_fixed_pipeline(), &train).importances(&test).unwrap();
        assert_eq!(columns[2].column, "feature 2");
        assert!(columns[1].loss > 0.1 && columns[2].loss.abs() < 0.03);
    }
}

#[test]
fn the_one_informative_feature_is_found_among_many_sparse_ones() {
    let labels: Vec<u32> = (0..200).map(|row| row / 100).collect();
    let indices: Vec<u32> = (0..200).flat_map(|row| [row % 100, 100 + 50 * (row / 100)]).collect();
    let values: Vec<f64> = labels.iter().flat_map(|&label| [1.0, label.into()]).collect();
    let offsets: Vec<usize> = (0..=200).map(|row| 2 * row).collect();
    let rows = Rows::sparse(offsets, indices, values, 300).unwrap();
    let data = Dataset::classes(&rows, &labels).unwrap();
    let columns =
        fit_checked(&build_fixed_pipeline().gamma(0.1), &data).importances(&data).unwrap();
    assert_eq!((columns.len(), columns[0].column.as_str()), (64, "feature 150"));
}
