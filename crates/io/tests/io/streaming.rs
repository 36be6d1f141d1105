//! Reading a pipe whose writer waits for each answer.

use std::io::{self, Write};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use widemargin_io::{ReadOptions, Reader};

use crate::train;

#[test]
fn each_row_is_yielded_before_the_next_is_written() {
    let csv = "x,z,label\n1,5,a\n2,6,b\n";
    for (training, lines) in [
        (csv, ["z,x\n2,1\n", "4,3\n", "6,5\r\n"]),
        (csv, ["1,2\n", "3,4\n", "5,6\n"]),
        (csv, ["{\"x\":1,\"z\":2}\n", "{\"z\":4,\"x\":3}\n", "{\"x\":5,\"z\":6}\n"]),
        ("1 1:1 2:1\n0 1:2\n", ["1:1 2:2\n", "1:3 2:4\n", "1:5 2:6\n"]),
    ] {
        let schema = train(training).schema;
        let (input, mut output) = io::pipe().unwrap();
        let (sender, receiver) = mpsc::channel();
        let consumer = thread::spawn(move || {
            let reader = Reader::new("pipe", input, &ReadOptions::default()).unwrap().streaming();
            for batch in reader.batches(&schema).unwrap() {
                sender.send(schema.encode_all(&batch.unwrap()).unwrap().rows).unwrap();
            }
        });
        for (line, expected) in lines.into_iter().zip([[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]]) {
            output.write_all(line.as_bytes()).unwrap();
            let rows = receiver.recv_timeout(Duration::from_secs(30)).unwrap();
            assert_eq!(rows.values(), expected);
        }
        drop(output);
        consumer.join().unwrap();
    }
}
