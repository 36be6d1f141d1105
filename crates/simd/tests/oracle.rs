//! Every primitive, at every level of this CPU and in both precisions, against scalar `f64` loops.

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use widemargin_simd::{
    FirstIndex, KernelTransform, LANES, Level, Pairing, Panels, Query, Real, TernaryPanels,
};

fn generate_values<T: Real>(count: usize, seed: u64) -> Vec<T> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    (0..count).map(|_| T::from_f64(rng.random_range(-1.0..1.0))).collect()
}

fn dot<T: Real>(a: &[T], b: &[T]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a.to_f64() * b.to_f64()).sum()
}

#[track_caller]
fn assert_within<T: Real>(actual: f64, expected: f64, ulps: f64) {
    assert!((actual - expected).abs() <= ulps * T::EPSILON, "{actual} differs from {expected}");
}

macro_rules! at_every_level {
    ($(fn $name:ident<T>($level:ident) $body:block)*) => {$(
        #[test]
        fn $name() {
            fn check<T: Real>($level: Level) $body
            for level in Level::available() {
                check::<f32>(level);
                check::<f64>(level);
            }
        }
    )*};
}

at_every_level! {
    fn products_are_inner_products_plus_offsets_for_dense_and_sparse_queries<T>(level) {
        for (rows, columns, features) in [(1, 1, 1), (13, 70, 5), (6, 128, 37)] {
            let points = generate_values::<T>(columns * features, 1);
            let queries = generate_values(rows * features, 2);
            let points: Vec<&[T]> = points.chunks(features).collect();
            let offsets = generate_values(columns, 3);
            let mut panels = Panels::zeroed(columns, features);
            panels.set_dense(level, &points);
            offsets.iter().enumerate().for_each(|(column, &offset)| panels.set_offset(column, offset));
            let stride = panels.stride();
            let listed: Vec<u32> = (0..features as u32).collect();
            let dense: Vec<_> = queries.chunks(features).map(|x| Query::dense(x, T::from_f64(0.5))).collect();
            let mut batch = vec![T::default(); rows * stride];
            level.products(&dense, &panels, &mut batch);
            for (query, actual) in queries.chunks(features).zip(batch.chunks(stride)) {
                for column in 0..columns {
                    let expected = dot(query, points[column]) + 0.5 + offsets[column].to_f64();
                    assert_within::<T>(actual[column].to_f64(), expected, 4.0 * features as f64);
                }
                let mut single = vec![T::default(); stride];
                level.products(&[Query::sparse(&listed, query, T::from_f64(0.5))], &panels, &mut single);
                assert_eq!(single, actual);
            }
        }
    }

    fn each_pairing_sums_its_terms<T>(level) {
        type Oracle = fn(f64, f64) -> f64;
        let pairings: [(Pairing, Oracle); 2] =
            [(Pairing::Minimum, f64::min), (Pairing::SquaredDifference, |x, z| (x - z).powi(2))];
        let points = generate_values::<T>(70 * 9, 1);
        let rows = generate_values::<T>(13 * 9, 2);
        let points: Vec<&[T]> = points.chunks(9).collect();
        let queries: Vec<_> = rows.chunks(9).map(|row| Query::dense(row, T::default())).collect();
        let mut panels = Panels::zeroed(70, 9);
        panels.set_dense(level, &points);
        for (pairing, oracle) in pairings {
            let mut sums = vec![T::default(); 13 * panels.stride()];
            level.sum_pairs(pairing, &queries, &panels, &mut sums);
            for (row, sums) in rows.chunks(9).zip(sums.chunks(panels.stride())) {
                for (point, sum) in points.iter().zip(sums) {
                    let terms = row.iter().zip(*point).map(|(x, z)| oracle(x.to_f64(), z.to_f64()));
                    assert_within::<T>(sum.to_f64(), terms.sum(), 40.0);
                }
            }
        }
    }

    fn centering_clamps_and_compaction_preserves_order<T>(level) {
        let mut row = generate_values::<f64>(150, 12);
        let origin = generate_values::<f64>(150, 13);
        (0..150).step_by(3).for_each(|index| row[index] = origin[index]);
        let expected: Vec<T> = row.iter().zip(&origin).map(|(x, o)| T::from_f64((x - o).clamp(-1.0, 1.0))).collect();
        let mut values = vec![T::default(); 150];
        let mut indices = vec![0; 150];
        assert_within::<f64>(level.center_row(&row, &origin, 1.0, &mut values), dot(&expected, &expected), 500.0);
        assert_eq!(values, expected);
        assert_eq!(level.compact_nonzeros(&mut values, &mut indices), 100);
        assert!(indices[..100].iter().copied().eq((0..150).filter(|index| index % 3 != 0)));
        assert!(indices.iter().zip(&values).take(100).all(|(&index, &value)| value == expected[index as usize]));
    }

    fn violators_start_with_the_maximal_pair_that_is_not_excluded<T>(level) {
        let gradient = generate_values::<T>(4 * LANES, 14);
        let zeros = vec![T::default(); 4 * LANES];
        let mut order: Vec<usize> = (0..4 * LANES).collect();
        order.sort_by(|&a, &b| gradient[b].to_f64().total_cmp(&gradient[a].to_f64()));
        let mut exclusions = zeros.clone();
        exclusions[order[0]] = T::from_f64(f64::INFINITY);
        let actual: Vec<usize> = level.find_violators(&gradient, &zeros, &zeros, &exclusions).collect();
        assert_eq!(actual[..2], [order[1], order[4 * LANES - 1]]);
    }

    fn transforms_match_the_standard_library<T>(level) {
        type Oracle = fn(f64) -> f64;
        let transforms: [(KernelTransform, Oracle); 4] = [
            (KernelTransform::ExpOfRoot { rate: 3.0 }, |p| (-3.0 * p.abs().sqrt()).exp()),
            (KernelTransform::Exp { rate: 9.0 }, |p| (-9.0 * p.abs()).exp()),
            (KernelTransform::Polynomial { slope: 0.5, shift: 0.25, degree: 5 }, |p| (0.5 * p + 0.25).powi(5)),
            (KernelTransform::Tanh { slope: 32.0, shift: 0.5 }, |p| (32.0 * p + 0.5).tanh()),
        ];
        for (transform, oracle) in transforms {
            let products = generate_values::<T>(100 * LANES, 4);
            let mut values = products.clone();
            level.apply_transform(transform, &mut values);
            for (value, product) in values.iter().zip(products) {
                assert_within::<T>(value.to_f64(), oracle(product.to_f64()), 3.0);
            }
        }
    }

    fn exp_is_one_at_zero_and_vanishes_at_infinity<T>(level) {
        let mut values = [T::default(); LANES];
        (values[1], values[2]) = (T::from_f64(-1e30), T::from_f64(f64::NEG_INFINITY));
        level.apply_transform(KernelTransform::Exp { rate: 1.0 }, &mut values);
        assert_eq!(values[0].to_f64(), 1.0);
        assert!(values[1..3].iter().all(|value| (0.0..1e-29).contains(&value.to_f64())));
    }

    fn weighted_sums_add_to_their_totals<T>(level) {
        let length = 21 * LANES;
        let matrix = generate_values::<T>(5 * length, 5);
        let weights = generate_values::<T>(length, 6);
        let rows: Vec<(T, &[T])> = weights.iter().copied().zip(matrix.chunks(length)).collect();
        let mut totals = vec![1.0; length];
        level.add_rows(&rows, &mut totals);
        for (index, total) in totals.into_iter().enumerate() {
            let expected: f64 = rows.iter().map(|(weight, row)| weight.to_f64() * row[index].to_f64()).sum();
            assert_within::<T>(total, 1.0 + expected, 10.0);
        }
    }

    fn each_row_adds_its_product_with_each_row_of_weights<T>(level) {
        let length = 21 * LANES;
        let matrix = generate_values::<T>(8 * length, 5);
        let weights = generate_values::<T>(2 * length, 6);
        let rows: Vec<&[T]> = matrix.chunks(length).collect();
        let mut totals = [1.0; 8 * 3];
        level.add_products(&rows, &weights, &mut totals, 3);
        for (totals, row) in totals.chunks(3).zip(rows) {
            for (&total, weights) in totals.iter().zip(weights.chunks(length)) {
                assert_within::<T>(total, 1.0 + dot(weights, row), 100.0);
            }
            assert_eq!(totals[2], 1.0);
        }
    }

    fn ternary_products_are_exact_beyond_the_range_of_i8<T>(level) {
        for (columns, features) in [(1, 1), (150, 40), (70, 127), (70, 128), (70, 300)] {
            let rounded = generate_values::<f64>(columns * features, 15).into_iter().map(|x| T::from_f64(x.round()));
            let mut points: Vec<T> = rounded.collect();
            points[..features].fill(T::from_f64(-1.0));
            let listed = |row: &[T]| -> (Vec<u32>, Vec<T>) {
                (0..).zip(row.iter().copied()).filter(|cell| cell.1.to_f64() != 0.0).unzip()
            };
            let mut panels = TernaryPanels::zeroed(columns, features);
            for (column, (indices, values)) in points.chunks(features).map(listed).enumerate() {
                panels.set_column(column, &indices, &values, T::from_f64(column as f64));
            }
            let halves = vec![T::from_f64(0.5); features];
            for row in points.chunks(features).take(9).chain([&halves[..]]) {
                let (indices, values) = listed(row);
                let stride = panels.stride();
                let queries = [Query::sparse(&indices, &values, T::from_f64(2.0)), Query::dense(row, T::from_f64(2.0))];
                let mut actual = vec![T::default(); 2 * stride];
                level.sum_ternary_pairs(Pairing::Product, &queries, &panels, &mut actual);
                for (column, point) in points.chunks(features).enumerate() {
                    let expected = T::from_f64(dot(row, point) + 2.0 + column as f64);
                    assert_eq!([actual[column], actual[stride + column]], [expected; 2]);
                }
            }
        }
    }

    fn gradient_update_selects_the_maximum_of_i_up<T>(level) {
        let length = 7 * LANES;
        let row_i = generate_values::<T>(length, 7);
        let row_j = generate_values::<T>(length, 8);
        let before = generate_values::<T>(length, 9);
        let up_offsets: Vec<T> = (0..length).map(|index| T::from_f64(if index % 3 == 0 { 0.0 } else { f64::NEG_INFINITY })).collect();
        let mut gradient = before.clone();
        let first = level.update_gradient(T::from_f64(0.25), &row_i, &row_j, &mut gradient, &up_offsets);
        let expected = |index: usize| before[index].to_f64() - 0.25 * (row_i[index].to_f64() - row_j[index].to_f64());
        (0..length).for_each(|index| assert_within::<T>(gradient[index].to_f64(), expected(index), 2.0));
        let index = (0..length).step_by(3).max_by(|&a, &b| expected(a).total_cmp(&expected(b))).unwrap();
        assert_eq!(first, FirstIndex { index, gradient: gradient[index] });
    }

    fn second_index_maximises_the_gain_over_i_low<T>(level) {
        let length = 7 * LANES;
        let row = generate_values::<T>(length, 10);
        let gradient = generate_values::<T>(length, 11);
        let diagonal = vec![T::from_f64(1.5); length];
        let low_offsets: Vec<T> = (0..length).map(|index| T::from_f64(if index % 2 == 0 { 0.0 } else { f64::INFINITY })).collect();
        let first = FirstIndex { index: 3, gradient: T::from_f64(0.5) };
        let second = level.select_second_index(first, &row, &diagonal, &gradient, &low_offsets, T::from_f64(1e-9));
        let difference = |index: usize| (0.5 - gradient[index].to_f64() - low_offsets[index].to_f64()).max(0.0);
        let gain = |index: usize| difference(index).powi(2) / (3.0 - 2.0 * row[index].to_f64());
        // The reciprocal is approximate.
        assert!(gain(second.index) >= 0.99 * (0..length).map(gain).fold(0.0, f64::max));
        assert_within::<T>(second.kkt_violation.to_f64(), (0..length).map(difference).fold(0.0, f64::max), 2.0);
    }
}
