use widemargin_data::{Rows, Scaler, Scaling};

use crate::assert_close;

const FITTED_SCALINGS: [Scaling; 4] =
    [Scaling::MinMax, Scaling::Standard, Scaling::Rank, Scaling::Robust];

fn fit_scaler(scaling: Scaling, column: &[f64], weights: Option<&[f64]>) -> Scaler {
    Scaler::fit(scaling, &Rows::dense(column, 1).unwrap(), weights).unwrap()
}

fn apply_scaler(scaler: &Scaler, column: &[f64]) -> Vec<f64> {
    scaler.transform(&Rows::dense(column, 1).unwrap()).unwrap().values().to_vec()
}

fn scale_column(scaling: Scaling, column: &[f64]) -> Vec<f64> {
    apply_scaler(&fit_scaler(scaling, column, None), column)
}

#[test]
fn tiny_huge_and_constant_columns_scale_like_any_other() {
    assert_close(&scale_column(Scaling::MinMax, &[1e-20, 2e-20, 3e-20]), &[0.0, 0.5, 1.0]);
    assert_eq!(scale_column(Scaling::MinMax, &[-1e308, 1e308]), [0.0, 1.0]);
    assert_close(&scale_column(Scaling::Standard, &[-1e308, 1e308]), &[-1.0, 1.0]);
    for scaling in FITTED_SCALINGS {
        assert_eq!(
            apply_scaler(&fit_scaler(scaling, &[7.0; 3], None), &[7.0, 9.0]),
            [0.0, 0.0],
            "{scaling:?}"
        );
    }
}

#[test]
fn standard_scaling_uses_the_population_deviation() {
    // The mean is 5 and the deviation 2.
    let scaler = fit_scaler(Scaling::Standard, &[2.0, 4.0, 4.0, 4.0, 5.0, 5.0, 7.0, 9.0], None);
    assert_close(&apply_scaler(&scaler, &[2.0, 5.0, 9.0]), &[-1.5, 0.0, 2.0]);
    let (origin, factor) = scaler.affine_parameters().unwrap()[0];
    assert_close(&[origin, factor], &[5.0, 0.5]);
}

#[test]
fn min_max_extrapolates_and_rank_scaling_clamps() {
    let column = [1.0, 10.0, 1000.0];
    assert_close(&apply_scaler(&fit_scaler(Scaling::MinMax, &column, None), &[1999.0]), &[2.0]);
    let ranks =
        apply_scaler(&fit_scaler(Scaling::Rank, &column, None), &[-5.0, 1.0, 10.0, 505.0, 1999.0]);
    assert_close(&ranks, &[0.0, 0.0, 0.5, 0.75, 1.0]);
    assert_eq!(scale_column(Scaling::None, &column), column);
}

#[test]
fn a_weight_is_a_number_of_repeats() {
    let probes = [0.0, 1.0, 2.0, 3.0];
    for scaling in FITTED_SCALINGS {
        let weighted = fit_scaler(scaling, &[0.0, 1.0, 3.0, 100.0], Some(&[1.0, 2.0, 1.0, 0.0]));
        assert_close(
            &apply_scaler(&weighted, &probes),
            &apply_scaler(&fit_scaler(scaling, &[0.0, 1.0, 1.0, 3.0], None), &probes),
        );
    }
}

#[test]
fn unlisted_entries_count_as_zeros() {
    let dense = Rows::dense(vec![0.0, -2.0, 4.0, 0.0, 2.0, 6.0], 2).unwrap();
    for scaling in FITTED_SCALINGS {
        let scale =
            |rows: &Rows| Scaler::fit(scaling, rows, None).unwrap().transform(rows).unwrap();
        assert_eq!(scale(&dense.to_sparse()), scale(&dense), "{scaling:?}");
    }
}

#[test]
fn wide_sparse_rows_stay_sparse_at_the_right_distance() {
    let rows = Rows::sparse(vec![0, 1, 3], vec![5, 5, 1999], vec![-2.0, 6.0, 3.0], 2000).unwrap();
    let scaled = Scaler::fit(Scaling::MinMax, &rows, None).unwrap().transform(&rows).unwrap();
    assert_eq!(scaled.values(), [-0.25, 0.75, 1.0]);
    assert_eq!(scaled.row(0).squared_distance(scaled.row(1)), 2.0);
}

#[test]
fn feature_weights_multiply_and_round_trip() {
    for scaling in [Scaling::MinMax, Scaling::Rank] {
        let scaler = fit_scaler(scaling, &[0.1, 0.7], None).weighted(&[3.0]);
        assert_close(&apply_scaler(&scaler, &[0.1, 0.7]), &[0.0, 3.0]);
        assert_eq!(
            serde_json::from_str::<Scaler>(&serde_json::to_string(&scaler).unwrap()).unwrap(),
            scaler
        );
    }
}

#[test]
fn an_outlier_does_not_compress_robustly_scaled_values() {
    let mut column: Vec<f64> = (0..1000).map(f64::from).collect();
    let probes = [100.0, 500.0, 900.0];
    let expected = apply_scaler(&fit_scaler(Scaling::Robust, &column, None), &probes);
    column[999] = 1e12;
    let actual = apply_scaler(&fit_scaler(Scaling::Robust, &column, None), &probes);
    assert!(expected[2] - expected[0] > 1.0);
    assert!(actual.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 0.01), "{actual:?}");
}

#[test]
fn unit_norm_divides_each_row_by_its_length() {
    let rows = Rows::dense(vec![3.0, 4.0, 0.0, 0.0], 2).unwrap();
    let scaler = Scaler::fit(Scaling::UnitNorm, &rows, None).unwrap();
    assert_close(&scaler.transform(&rows).unwrap().values().to_f64(), &[0.6, 0.8, 0.0, 0.0]);
}

#[test]
fn warping_weights_each_segment() {
    let scaler = fit_scaler(Scaling::Rank, &[0.0, 1.0, 2.0], None);
    let warped = scaler.warped(|_, low, _| if low < 0.25 { 4.0 } else { 1.0 });
    assert_close(&apply_scaler(&warped, &[0.0, 0.5, 1.0, 2.0]), &[0.0, 1.0, 2.0, 2.5]);
}

#[test]
fn a_saved_map_without_ascending_knots_is_rejected() {
    for (knots, cause) in [("[]", "no knots"), ("[[2, 0], [1, 1]]", "ascending")] {
        let json = format!(r#"{{"scaling":"rank","sparse":false,"maps":{{"rank":[{knots}]}}}}"#);
        let message = serde_json::from_str::<Scaler>(&json).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
