//! `svm-train` and `svm-predict` give what LIBSVM's give.

use widemargin_libsvm::Model;

use crate::datasets::Dataset;
use crate::sandbox::{Sandbox, Tools, assert_close, decode_output, load_recording, skip_test};

const TWO_CLASSES: Dataset = Dataset::Classes(&[-1, 1]);
const FOUR_CLASSES: Dataset = Dataset::Classes(&[7, -2, 30, 0]);
const RARE_CLASS: Dataset = Dataset::Rare(&[5, 2, 9]);
/// LIBSVM keeps kernel values in `f32`, which moves its multipliers by up to this much.
const SOLVER_ERROR: f64 = 2e-3;

struct Case {
    sandbox: Sandbox,
    flags: String,
}

impl Case {
    /// A tight tolerance makes both solvers reach the same support vectors.
    fn new(dataset: Dataset, row_count: usize, flags: &str) -> Self {
        let sandbox = Sandbox::new();
        dataset.write_files(&sandbox, row_count, flags.contains("-t 4"));
        Self { sandbox, flags: format!("-e 1e-7 {flags}") }
    }

    /// The log, the model, the result of `-v`, and the predictions.
    fn collect_outputs(&self, tools: &Tools) -> Vec<String> {
        let Self { sandbox, flags } = self;
        // We do not log the inner fits of `-b 1`, and count iterations differently.
        let get_log = |line: &str| {
            let log = sandbox.run(tools, &format!("svm-train {flags} {line}"));
            let kept = log.lines().filter(|line| line.contains('=') || line.contains("one class"));
            kept.map(|line| line.split("#iter").next().unwrap().to_owned() + "\n").collect()
        };
        let single_log = get_log("-b 0 train");
        let fold_logs = get_log("-b 0 -v 3 train");
        let metrics = get_log("-q -v 5 train");
        let quiet = get_log("-q train");
        vec![
            single_log,
            fold_logs,
            metrics,
            quiet,
            sandbox.read_file("train.model"),
            self.predict(tools),
        ]
    }

    fn predict(&self, tools: &Tools) -> String {
        let modes = if self.flags.contains("-b 1") { &["", "-b 1"][..] } else { &[""] };
        let predict = |mode| {
            self.sandbox.run(tools, &format!("svm-predict {mode} test train.model out"))
                + &self.sandbox.read_file("out")
        };
        modes.iter().map(predict).collect()
    }

    /// Leaves our model in the sandbox.
    fn assert_matches(&self, expected: &[String]) {
        self.sandbox.write_file("train.model", &expected[4]);
        let context = format!("{} with LIBSVM's model", self.flags);
        assert_close(&self.predict(&Tools::widemargin()), &expected[5], 1e-10, &context);
        for (actual, expected) in self.collect_outputs(&Tools::widemargin()).iter().zip(expected) {
            assert_close(actual, expected, SOLVER_ERROR, &self.flags);
        }
    }
}

fn assert_matches_libsvm(dataset: Dataset, all_flags: impl IntoIterator<Item = impl AsRef<str>>) {
    let Some(libsvm) = Tools::find_libsvm() else { return };
    for flags in all_flags {
        let case = Case::new(dataset, 80, flags.as_ref());
        case.assert_matches(&case.collect_outputs(libsvm));
        let context = format!("{} with our model", case.flags);
        assert_close(&case.predict(&Tools::widemargin()), &case.predict(libsvm), 1e-10, &context);
    }
}

fn combine_with_kernels(formulations: &[&str]) -> Vec<String> {
    let kernels = ["-t 0", "-t 1 -d 2 -g 0.5 -r 1", "", "-t 3 -g 0.05 -r -0.3", "-t 4"];
    formulations
        .iter()
        .flat_map(|flags| kernels.map(|kernel| format!("{flags} {kernel}")))
        .collect()
}

#[test]
fn two_classes_match_libsvm_with_every_kernel() {
    assert_matches_libsvm(TWO_CLASSES, combine_with_kernels(&["-c 2", "-s 1 -n 0.77", "-b 1"]));
}

#[test]
fn four_classes_match_libsvm_with_every_kernel() {
    assert_matches_libsvm(FOUR_CLASSES, combine_with_kernels(&["-c 2", "-s 1 -n 0.77"]));
}

/// These classes overlap so little that LIBSVM fits no reversed sigmoid, which we would flatten.
#[test]
fn coupled_probabilities_match_libsvm_with_every_kernel() {
    let three = Dataset::Classes(&[7, -2, 30]);
    assert_matches_libsvm(three, combine_with_kernels(&["-c 2 -b 1"]));
    assert_matches_libsvm(three, ["-s 1 -n 0.61 -g 1 -b 1"]);
}

#[test]
fn regression_matches_libsvm_with_every_kernel() {
    assert_matches_libsvm(
        Dataset::Continuous,
        combine_with_kernels(&["-s 3 -p 0.2", "-s 4 -n 0.37 -b 1"]),
    );
}

#[test]
fn one_class_matches_libsvm() {
    assert_matches_libsvm(
        TWO_CLASSES,
        ["-s 2 -n 0.33", "-s 2 -n 0.21 -t 4", "-s 2 -n 0.47 -t 1 -r 1"],
    );
}

#[test]
fn weights_and_repeated_flags_match_libsvm() {
    assert_matches_libsvm(
        TWO_CLASSES,
        ["-w-1 5", "-w1 2 -w1 3 -b 1", "-w8 2", "-s 1 -n 0.77 -w1 4"],
    );
    assert_matches_libsvm(TWO_CLASSES, ["-c 9 -c 0.5 -g 3 -g 0", "-h 0 -m 1 -n 7 -p -1"]);
    assert_matches_libsvm(FOUR_CLASSES, ["-w7 0.5 -w30 4 -b 1"]);
}

#[test]
fn rare_and_single_classes_match_libsvm() {
    assert_matches_libsvm(RARE_CLASS, ["-c 4"]);
    assert_matches_libsvm(Dataset::Classes(&[3]), ["", "-b 1"]);
    assert_matches_libsvm(Dataset::Classes(&[1, -1]), [""]);
}

#[test]
fn leave_one_out_and_default_tolerance_give_libsvms_accuracy() {
    let Some(libsvm) = Tools::find_libsvm() else { return };
    for (dataset, flags) in [
        (FOUR_CLASSES, "-v 60"),
        (RARE_CLASS, "-v 99"),
        (TWO_CLASSES, "-v 10"),
        (FOUR_CLASSES, "-v 2 -c 8"),
    ] {
        let case = Case::new(dataset, 60, "");
        let line = format!("svm-train -q {flags} train");
        assert_eq!(case.sandbox.run(&Tools::widemargin(), &line), case.sandbox.run(libsvm, &line));
    }
}

#[test]
fn outputs_match_those_recorded_from_libsvm() {
    for (name, dataset, flags) in [
        ("c-svc", FOUR_CLASSES, "-c 4 -w7 2 -b 1"),
        ("nu-svc", TWO_CLASSES, "-s 1 -n 0.77 -t 1 -r 1"),
        ("one-class", TWO_CLASSES, "-s 2 -n 0.33"),
        ("epsilon-svr", Dataset::Continuous, "-s 3 -t 4 -b 1"),
        ("nu-svr", Dataset::Continuous, "-s 4 -n 0.37 -t 3 -g 0.05"),
    ] {
        let case = Case::new(dataset, 40, flags);
        case.assert_matches(&load_recording(name, |libsvm| case.collect_outputs(libsvm)));
    }
}

/// Debian's LIBSVM is too old for these, so they are only recorded.
#[test]
fn one_class_probabilities_match_those_recorded_from_libsvm() {
    let case = Case::new(TWO_CLASSES, 60, "-s 2 -n 0.51 -g 0.05 -b 1");
    let expected = load_recording("one-class-probabilities", |libsvm| {
        case.collect_outputs(libsvm).split_off(4)
    });
    case.sandbox.write_file("train.model", &expected[0]);
    assert_eq!(case.predict(&Tools::widemargin()), expected[1]);
    let load = |name| widemargin_io::read(case.sandbox.get_path(name)).unwrap();
    let model = Model::load(case.sandbox.get_path("train.model")).unwrap();
    let scores = model.machine().decision_function(load("train").sparse().unwrap()).unwrap();
    let possible = list_possible_marks(scores);
    let [actual, expected] =
        [&case.collect_outputs(&Tools::widemargin())[4], &expected[0]].map(|model| {
            let (before, rest) = model.split_once("prob_density_marks ").unwrap();
            let (marks, after) = rest.split_once('\n').unwrap();
            let marks: Vec<f64> = marks.split(' ').map(|mark| mark.parse().unwrap()).collect();
            let is_near =
                |other: &Vec<f64>| marks.iter().zip(other).all(|(a, b)| (a - b).abs() < 1e-4);
            assert!(marks.len() == 10 && possible.iter().any(is_near), "{marks:?} of {possible:?}");
            format!("{before}{after}")
        });
    assert_close(&actual, &expected, SOLVER_ERROR, "the rest of the model");
}

/// Free support vectors score zero, so rounding decides how many of them count as below it.
fn list_possible_marks(mut scores: Vec<f64>) -> Vec<Vec<f64>> {
    scores.sort_by(f64::total_cmp);
    let [min_count, max_count] =
        [-1e-4, 1e-4].map(|threshold| scores.partition_point(|&score| score < threshold));
    let marks = |below: usize| {
        let edge = |bin: usize| match bin {
            0..5 => scores[bin * below / 5],
            5 => 0.0,
            _ => scores[below + (bin - 5) * (scores.len() - below) / 5 - 1],
        };
        (0..10).map(|bin| (edge(bin) + edge(bin + 1)) / 2.0).collect()
    };
    (min_count..=max_count).map(marks).collect()
}

#[test]
fn libsvms_grid_script_gives_the_same_result_with_our_trainer() {
    let Some(libsvm) = Tools::find_libsvm() else { return };
    let directories: Vec<_> = std::env::split_paths(&std::env::var_os("PATH").unwrap()).collect();
    let directory = directories.into_iter().find(|directory| directory.join("svm-grid").is_file());
    let Some(grid) = directory.map(Tools).or_else(|| skip_test("svm-grid")) else { return };
    let case = Case::new(FOUR_CLASSES, 60, "");
    let [actual, expected] = [&Tools::widemargin(), libsvm].map(|tools| {
        let line = "svm-grid -log2c -1,3,2 -log2g 1,-3,-2 -gnuplot null -out null -svmtrain";
        let mut command = case.sandbox.build_command(&grid, line);
        let output = command.arg(tools.0.join("svm-train")).arg("train").output().unwrap();
        assert!(output.status.success(), "{}", decode_output(&output.stderr));
        decode_output(&output.stdout)
    });
    assert_eq!(actual.lines().count(), 10, "{actual}");
    assert_eq!(actual, expected);
}

#[test]
fn model_is_named_after_the_data_and_written_to_the_current_directory() {
    let Case { sandbox, .. } = Case::new(TWO_CLASSES, 20, "");
    std::fs::create_dir(sandbox.get_path("sub")).unwrap();
    std::fs::rename(sandbox.get_path("train"), sandbox.get_path("sub/a.txt")).unwrap();
    sandbox.run(&Tools::widemargin(), "svm-train -v 2 sub/a.txt");
    assert_eq!(sandbox.list_files(), ["sub", "test"]);
    sandbox.run(&Tools::widemargin(), "svm-train sub/a.txt");
    assert_eq!(sandbox.list_files(), ["a.txt.model", "sub", "test"]);
}

#[test]
fn results_are_the_same_bytes_at_any_thread_count() {
    let Case { sandbox, .. } = Case::new(TWO_CLASSES, 1500, "");
    let [one, three] = ["1", "3"].map(|thread_count| {
        ["svm-train -v 7 train", "svm-train -q -b 1 train /dev/stdout"].map(|line| {
            let mut command = sandbox.build_command(&Tools::widemargin(), line);
            decode_output(&command.env("RAYON_NUM_THREADS", thread_count).output().unwrap().stdout)
        })
    });
    assert!(one[0].contains("Cross") && one[1].contains("probA"));
    assert_eq!(one, three);
}
