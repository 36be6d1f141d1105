//! Multiplies two rows by three columns with every instruction set that this CPU supports.

use widemargin_simd::{Level, Panels, Query};

fn main() {
    for level in Level::available() {
        let mut columns = Panels::<f32>::zeroed(3, 2);
        columns.set_dense(level, &[&[1.0, 0.0], &[0.0, 1.0], &[1.0, 1.0]]);
        let rows = [Query::dense(&[2.0, 3.0], 0.0), Query::dense(&[5.0, 7.0], 0.0)];

        let mut products = vec![0.0; rows.len() * columns.stride()];
        level.products(&rows, &columns, &mut products);
        let unpadded = products.chunks(columns.stride()).map(|row| &row[..3]);
        println!("{} bits: {:?}", level.bits(), Vec::from_iter(unpadded));
    }
}
