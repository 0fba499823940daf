use doubletake_score::plan::plan;
use doubletake_score::run::Run;
use trace::batch::{Header, Job, Output, Shard};
use trace::score::{File, Inputs, Measure};
use trace::{Settings, Source};

use crate::{assert_near, evaluate, file, instances, value};

fn jobs() -> Vec<Job> {
    plan(
        &["001.jpg", "002.jpg", "003.jpg"].map(String::from),
        &Inputs::default(),
        1,
    )
    .unwrap()
    .jobs
}

fn header(shard: &str, seed: u64) -> Header {
    Header::new(
        &Source::default(),
        &Settings {
            seed,
            ..Settings::default()
        },
        &jobs(),
        shard.parse().unwrap(),
    )
}

fn finished(shard: &str, seed: u64) -> File {
    let mut run = Run {
        header: header(shard, seed),
        outputs: Default::default(),
    };
    for job in run.unfinished().collect::<Vec<_>>() {
        let output = Output::new(job, &jobs()[job], &[]);
        run.outputs.insert(
            job,
            Output {
                text: "A café.".into(),
                decoder_steps: 5,
                kept_tokens: 4,
                ..output
            },
        );
    }
    run.to_file("run.jsonl")
}

#[test]
fn shards_merge_into_the_whole_run() {
    let merged = Run::merge(&finished("2/2", 0), &[finished("1/2", 0)]).unwrap();
    assert_eq!(merged.to_file("run.jsonl"), finished("1/1", 0));
    assert!(
        Run::merge(&finished("2/2", 0), &[])
            .unwrap()
            .unfinished()
            .eq([0, 2])
    );
}

#[test]
fn another_run_is_neither_merged_nor_resumed() {
    let cause = |result: Result<Run, doubletake_score::files::FileError>| result.unwrap_err().cause;
    assert!(
        cause(Run::merge(&finished("1/2", 0), &[finished("2/2", 7)]))
            .ends_with("\"seed\" is 7, not 0")
    );
    assert!(
        cause(Run::merge(&finished("1/2", 0), &[finished("1/2", 0)])).contains("earlier shard")
    );
    assert!(cause(Run::resume(&finished("1/2", 0), &header("2/2", 0))).ends_with("shard 1/2"));
    assert!(
        cause(Run::resume(
            &file("f", "image,caption\n"),
            &header("1/1", 0)
        ))
        .contains("not part of a run")
    );
}

#[test]
fn a_run_cut_at_any_byte_of_its_last_line_redoes_only_that_job() {
    let whole = finished("1/1", 0);
    let last_line = whole
        .bytes
        .split(|&byte| byte == b'\n')
        .nth(3)
        .unwrap()
        .len();
    for lost in 1..=last_line {
        let cut = File {
            bytes: whole.bytes[..whole.bytes.len() - lost].to_vec(),
            ..whole.clone()
        };
        assert!(
            Run::resume(&cut, &header("1/1", 0))
                .unwrap()
                .unfinished()
                .eq([2])
        );
    }
}

#[test]
fn a_run_is_a_system_with_its_settings_and_cost() {
    let board = evaluate(&Inputs {
        systems: vec![finished("1/1", 7)],
        ..Inputs::default()
    })
    .unwrap();
    assert_eq!(board.rows[0].settings["seed"], 7);
    assert!(board.rows[0].settings["model_hash"].is_string());
    assert_near(value(&board, Measure::StepsPerToken), 1.25);
}

#[test]
fn shards_are_counted_from_one() {
    for bad in ["0/2", "3/2", "1/0", "2", "a/b"] {
        assert!(bad.parse::<Shard>().unwrap_err().contains("from 1 to N"));
    }
}

#[test]
fn a_plan_reports_what_it_leaves_out() {
    let pictures = ["001.jpg", "other.jpg"].map(String::from);
    let labelled = Inputs {
        instances: Some(instances(&[&["dog"]])),
        ..Inputs::default()
    };
    let captions = plan(&pictures, &labelled, 1).unwrap();
    assert_eq!(
        (captions.jobs.len(), &captions.notes[0].ids[..]),
        (1, &pictures[1..])
    );
    assert!(
        plan(&pictures[1..], &labelled, 1)
            .unwrap_err()
            .cause
            .contains("none of the pictures")
    );

    let questions = Some(file(
        "q",
        "image,question,answer\n1,Which colour?,red\n2,How many?,3",
    ));
    let answers = plan(
        &pictures,
        &Inputs {
            questions,
            ..Inputs::default()
        },
        2,
    )
    .unwrap();
    let settings: Vec<_> = answers
        .jobs
        .iter()
        .map(|job| job.settings(&Settings::default()))
        .collect();
    assert!(
        settings
            .iter()
            .map(|each| (each.prompt.as_str(), each.seed))
            .eq([("Which colour?", 0), ("Which colour?", 1)])
    );
    assert_eq!(answers.notes[0].ids, ["2"]);
}
