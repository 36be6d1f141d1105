//! The command line of `svm-train`.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use widemargin_data::table::quoted;
use widemargin_libsvm::{SvmType, Training};
use widemargin_svm::Kernel;

use crate::command::{Arguments, ToolResult};

pub(crate) const USAGE: &str = "\
Usage: svm-train [options] training_set_file [model_file]
options, with their defaults:
  -s 0      formulation: 0 C-SVC, 1 nu-SVC, 2 one-class, 3 epsilon-SVR, 4 nu-SVR
  -t 2      kernel: 0 linear       x.z
                    1 polynomial   (gamma x.z + coef0)^degree
                    2 RBF          exp(-gamma |x-z|^2)
                    3 sigmoid      tanh(gamma x.z + coef0)
                    4 precomputed  rows are 0:serial 1:K(x,x1) 2:K(x,x2) ...
  -d 3      degree
  -g 0      gamma; 0 means 1 / the largest feature index
  -r 0      coef0
  -c 1      the regularization parameter C (-s 0, 3, 4)
  -n 0.5    nu (-s 1, 2, 4)
  -p 0.1    epsilon of the epsilon-insensitive loss (-s 3)
  -m 100    kernel cache size in megabytes, for all threads together
  -e 0.001  tolerance of the KKT violation
  -h 1      shrinking: 0 and 1 are accepted, and have no effect
  -b 0      1 to fit probability estimates
  -wL 1     factor on C for the class with the label L (-s 0)
  -v N      run N-fold cross-validation, and write no model
  -q        print only the result of -v
";

pub(crate) struct Options {
    pub(crate) training: Training,
    pub(crate) fold_count: Option<usize>,
    pub(crate) is_quiet: bool,
    pub(crate) data_path: PathBuf,
    pub(crate) model_path: PathBuf,
}

impl Options {
    /// C, ν, ε and γ are validated by the solver, which knows which of them it uses.
    pub(crate) fn parse(mut arguments: Arguments) -> ToolResult<Self> {
        let mut training = Training::default();
        let mut fold_count = None;
        let mut is_quiet = false;
        let mut kernel_type = 2;
        let mut degree = 3;
        let mut gamma = 0.0;
        let mut coef0 = 0.0;
        let read_float = |arguments: &mut Arguments| arguments.read_number("a number", |_| true);
        while let Some(letter) = arguments.next_option() {
            let arguments = &mut arguments;
            match letter {
                's' => training.svm_type = SvmType::ALL[read_integer(arguments, 0..=4)? as usize],
                't' => kernel_type = read_integer(arguments, 0..=4)?,
                'd' => degree = read_integer(arguments, 0..=i32::MAX)?,
                'g' => gamma = read_float(arguments)?,
                'r' => coef0 = read_float(arguments)?,
                'c' => training.c = read_float(arguments)?,
                'n' => training.nu = read_float(arguments)?,
                'p' => training.epsilon = read_float(arguments)?,
                'e' => training.tolerance = read_float(arguments)?,
                'm' => {
                    let megabytes = arguments.read_number("a number above 0", |size| size > 0.0)?;
                    training.memory = (megabytes * f64::from(1 << 20)) as usize;
                }
                'h' => _ = read_integer(arguments, 0..=1)?,
                'b' => training.probabilities = read_integer(arguments, 0..=1)? == 1,
                'w' => training.weights.push(read_class_weight(arguments)?),
                'v' => fold_count = Some(read_integer(arguments, 2..=i32::MAX)? as usize),
                'q' => is_quiet = true,
                _ => return Err(arguments.reject_option()),
            }
        }
        training.kernel = match kernel_type {
            0 => Kernel::Linear,
            1 => Kernel::Polynomial { gamma, coef0, degree },
            2 => Kernel::Rbf { gamma },
            3 => Kernel::Sigmoid { gamma, coef0 },
            _ => Kernel::Precomputed,
        };
        let ([data_path], model_path) = arguments.read_files(true)?;
        let model_path = model_path.unwrap_or_else(|| {
            let mut file_name = data_path.file_name().unwrap_or_default().to_owned();
            file_name.push(".model");
            file_name.into()
        });
        Ok(Self { training, fold_count, is_quiet, data_path, model_path })
    }
}

fn is_integer_in(number: f64, range: &RangeInclusive<i32>) -> bool {
    let integer = number as i32;
    f64::from(integer) == number && range.contains(&integer)
}

fn read_integer(arguments: &mut Arguments, range: RangeInclusive<i32>) -> ToolResult<u32> {
    let expected = format!("an integer from {} to {}", range.start(), range.end());
    Ok(arguments.read_number(&expected, |number| is_integer_in(number, &range))? as u32)
}

fn read_class_weight(arguments: &mut Arguments) -> ToolResult<(i32, f64)> {
    let option = &arguments.current_option;
    let label =
        option[2..].parse().ok().filter(|&label| is_integer_in(label, &(i32::MIN..=i32::MAX)));
    let Some(label) = label else {
        return Err(format!("{} must end in a label, as in -w1 or -w-1", quoted(option)).into());
    };
    Ok((label as i32, arguments.read_number("a number of at least 0", |factor| factor >= 0.0)?))
}
