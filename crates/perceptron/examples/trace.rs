//! The textbook rule on three points, epoch by epoch.

use widemargin_perceptron::{Epoch, Perceptron, PerceptronError, Variant};

fn main() -> Result<(), PerceptronError> {
    let rows = [[3.0, 3.0], [4.0, 3.0], [1.0, 1.0]];
    let textbook = Perceptron::new().variant(Variant::Last).shuffle(false);
    let model = textbook.fit_traced(&rows, &[1, 1, -1], None, |epoch| {
        let Epoch { number, line, mistakes, .. } = epoch;
        println!("epoch {number}: w = {:?}, b = {}, mistakes: {mistakes}", line.weights, line.bias);
    })?;
    println!("{:?} after {} epochs", model.stop(), model.epochs());
    Ok(())
}
