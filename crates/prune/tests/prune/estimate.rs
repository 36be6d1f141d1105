use widemargin_prune::{AsRows, Pruner};

use crate::datasets::{Distribution, generate_dataset, generate_split_cube};

#[test]
fn estimate_is_near_the_true_radius_and_rate() {
    let datasets = [
        generate_split_cube(6000, 12),
        generate_dataset(6000, 3, 2, Distribution::Skewed, 1),
        generate_dataset(6000, 3, 2, Distribution::Levels(3), 1),
    ];
    for (rows, labels) in datasets {
        let epsilon = Pruner::new().parameters(&rows, &labels, None).unwrap().epsilon;
        for pruner in [Pruner::new(), Pruner::new().epsilon(1.5 * epsilon)] {
            let estimate = pruner.estimate(&rows, &labels, None).unwrap().rate;
            let rate = pruner.select(&rows, &labels).unwrap().rate();
            assert!((estimate - rate).abs() < 0.15, "estimate {estimate}, rate {rate}");
        }
        let estimate = Pruner::new().estimate(&rows, &labels, None).unwrap().parameters.epsilon;
        assert!((estimate - epsilon).abs() <= 0.15 * epsilon);
    }
}

#[test]
fn cost_is_quadratic_only_where_no_cell_can_be_skipped() {
    let measure_growth = |feature_count| {
        let [small, large] = [16_000, 64_000].map(|row_count| {
            let (rows, labels) = generate_split_cube(row_count, feature_count);
            Pruner::new().estimate(&rows, &labels, None).unwrap().seconds
        });
        large / small
    };
    let [narrow, wide] = [2, 30].map(measure_growth);
    assert!(narrow < 6.0 && wide > 10.0, "{narrow}, {wide}");
}

#[test]
fn cost_includes_ties_that_need_exact_distances() {
    // Both have the same neighbours, but only distances between integers are exact in `f32`.
    let [integers, tenths] = [1.0, 0.1].map(|unit| {
        let (rows, labels) = generate_dataset(4000, 100, 2, Distribution::Sparse(unit), 1);
        let rows = rows.as_rows().unwrap();
        Pruner::new().estimate(&rows.to_sparse(), &labels, None).unwrap().boundary_seconds
    });
    assert!(tenths > 1.1 * integers, "{tenths} s, {integers} s");
}
