use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use widemargin_prune::{AsRows, Density, MAX_TREE_FEATURES, Method, Mode, Pruner, Rows, Search};

use crate::datasets::{Dataset, Distribution, generate_dataset};
use crate::oracle::Oracle;

fn generate_datasets() -> impl Strategy<Value = Dataset> {
    let shapes = prop_oneof![
        3 => (1..=4_usize, Just(Distribution::Skewed)),
        2 => (5..=20_usize, Just(Distribution::Skewed)),
        4 => (1..=7_usize, (1..12_u32).prop_map(Distribution::Levels)),
        1 => (1..=5_usize, Just(Distribution::DistantClusters)),
        4 => (20..90_usize, prop::sample::select(&[1.0, 0.1][..]).prop_map(Distribution::Sparse)),
        1 => (1..=3_usize, prop::sample::select(&[1e-130, 1e-60, 1e60][..]).prop_map(Distribution::Scaled)),
    ];
    let row_counts = prop_oneof![1 => 1..10_usize, 4 => 10..300_usize, 1 => 600..900_usize];
    (row_counts, shapes, 1..5_u32, any::<u64>())
        .prop_map(|(row_count, (feature_count, distribution), class_count, seed)| {
            generate_dataset(row_count, feature_count, class_count, distribution, seed)
        })
        .no_shrink()
}

/// Both layouts, with each search that applies.
fn list_variants(rows: &[Vec<f64>]) -> Vec<(Rows<'static>, Search)> {
    let dense = rows.as_rows().unwrap().into_owned();
    let mut variants =
        vec![(dense.to_sparse().into_owned(), Search::Scan), (dense.clone(), Search::Scan)];
    if dense.features() <= MAX_TREE_FEATURES {
        variants.push((dense, Search::Tree));
    }
    variants
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn density_mode_matches_brute_force_with_every_index(
        (rows, labels) in generate_datasets(),
        min_pts in prop::option::of(1..80_usize),
    ) {
        let oracle = Oracle::new(&rows, &labels);
        let pruner = Pruner::new().shuffle(false).min_pts(min_pts);
        let parameters = pruner.parameters(&rows, &labels, None).unwrap();
        let epsilon = oracle.compute_epsilon(parameters.min_pts);
        prop_assert!((parameters.epsilon - epsilon).abs() <= 1e-12 * epsilon);
        let expected = oracle.select_by_density(parameters);
        for (rows, search) in list_variants(&rows) {
            let selection = pruner.clone().search(search).select(&rows, &labels).unwrap();
            prop_assert_eq!(selection.search, search);
            prop_assert_eq!(selection.method, Method::Density(parameters));
            prop_assert_eq!(&selection.kept, &expected);
        }
    }

    #[test]
    fn rows_exactly_at_epsilon_are_neighbours((rows, labels) in generate_datasets(), min_pts in 1..30_usize) {
        let oracle = Oracle::new(&rows, &labels);
        let squared_differences = rows[0].iter().zip(&rows[rows.len() / 3 * 2]).map(|(x, z)| (x - z) * (x - z));
        let epsilon = squared_differences.sum::<f64>().sqrt();
        let expected: Vec<_> = (0..rows.len()).map(|x| oracle.find_neighbourhood(x, epsilon)).collect();
        for (rows, search) in list_variants(&rows) {
            let pruner = Pruner::new().epsilon(epsilon).min_pts(min_pts).search(search);
            let neighbourhoods = pruner.neighbourhoods(&rows, &labels, None).unwrap();
            for (x, members) in expected.iter().enumerate() {
                let neighbourhood = neighbourhoods.of(x).unwrap();
                prop_assert_eq!(&neighbourhood.members(), members);
                prop_assert_eq!(neighbourhood.size(), members.len());
                prop_assert_eq!(neighbourhood.is_interior(), oracle.is_pure(members));
                let high_density_rows = members.iter().copied().filter(|&z| expected[z].len() > min_pts);
                prop_assert!(high_density_rows.eq(neighbourhood.reachable(Density::High)));
            }
        }
    }

    #[test]
    fn boundary_mode_keeps_the_brute_force_rows_and_a_fraction_of_the_interior(
        (rows, labels) in generate_datasets(),
        neighbours in 1..40_usize,
    ) {
        let boundary_rows = Oracle::new(&rows, &labels).find_boundary_rows(neighbours);
        for (rows, search) in list_variants(&rows) {
            let pruner = Pruner::new().mode(Mode::Boundary).neighbours(neighbours).search(search);
            let selection = pruner.interior_fraction(0.125).select(&rows, &labels).unwrap();
            prop_assert!(boundary_rows.iter().all(|row| selection.kept.binary_search(row).is_ok()));
            for count in selection.classes {
                let boundary_count = boundary_rows.iter().filter(|&&row| labels[row] == count.class).count();
                prop_assert_eq!(count.after, boundary_count + (count.before - boundary_count).div_ceil(8));
            }
        }
    }
}
