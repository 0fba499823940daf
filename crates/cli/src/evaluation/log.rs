//! Works through a run's jobs, and saves each result as it comes.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use engine::{Batch, Engine, FeatureCache, go_on, read_tile};
use score::run::Run;
use trace::Settings;
use trace::batch::{Header, Job, Output, line};

use crate::folder::file;
use crate::output::stages;

/// The most jobs that one session does in turn. More would leave the batch too few sessions.
const SESSION_JOBS: usize = 12;

/// A run, and the file to which it is appended.
pub struct Log {
    pub run: Run,
    file: Option<fs::File>,
}

impl Log {
    pub fn open(path: Option<&Path>, header: Header) -> Result<Self> {
        let mut run = Run {
            header,
            outputs: Default::default(),
        };
        let Some(path) = path else {
            return Ok(Self { run, file: None });
        };
        let failed = || format!("cannot write {}", path.display());
        let mut out = fs::File::options()
            .create(true)
            .append(true)
            .open(path)
            .with_context(failed)?;
        let saved = file(path)?;
        if !saved.bytes.is_empty() {
            run = Run::resume(&saved, &run.header)
                .context("cannot resume, so choose another --out")?;
            eprintln!(
                "resuming {}: {} jobs are done",
                saved.name,
                run.outputs.len()
            );
        }
        // A kill may have left part of a line.
        let whole = Run::whole_lines(&saved.bytes);
        fs::File::options()
            .write(true)
            .open(path)
            .and_then(|file| file.set_len(whole as u64))
            .with_context(failed)?;
        if whole == 0 {
            out.write_all(line(&run.header).as_bytes())
                .with_context(failed)?;
        }
        Ok(Self {
            run,
            file: Some(out),
        })
    }

    /// Does the unfinished jobs on the pictures in `images`. Returns how many it had to skip.
    pub async fn work(
        &mut self,
        (engine, cache): (&Engine, &FeatureCache),
        images: &Path,
        settings: &Settings,
        jobs: &[Job],
    ) -> Result<usize> {
        let unfinished: Vec<usize> = self.run.unfinished().collect();
        let batch = &Batch::new(engine);
        // Questions about one picture share a session, which reads the picture once.
        let answer = async |indices: &[usize]| {
            let tile = read_tile(&images.join(&jobs[indices[0]].image))?;
            let mut session = batch.session(cache.for_run(engine, &tile, settings).await?);
            let mut outputs = Vec::new();
            for &index in indices {
                let (job, mut events) = (&jobs[index], Vec::new());
                session
                    .caption(&job.settings(settings), |event| events.push(event))
                    .await?;
                outputs.push(Output::new(index, job, &events));
            }
            Ok::<_, engine::Error>(outputs)
        };
        let (progress, mut done, mut unreadable) = (stages(), 0, 0);
        let keep = |(count, result): (usize, Result<Vec<_>, _>)| {
            for _ in 0..count {
                done += 1;
                progress("generating", done, unfinished.len());
            }
            match result {
                Ok(outputs) => outputs.into_iter().try_for_each(|output| self.add(output)),
                Err(error @ engine::Error::File { .. }) => {
                    unreadable += count;
                    eprintln!("skipped {error}");
                    Ok(())
                }
                Err(error) => Err(error.into()),
            }
        };
        let sessions = unfinished.chunk_by(|&a, &b| jobs[a].image == jobs[b].image);
        let sessions = sessions.flat_map(|indices| indices.chunks(SESSION_JOBS));
        let sessions =
            sessions.map(async |indices: &[usize]| (indices.len(), answer(indices).await));
        batch.run(sessions, go_on, keep).await?;
        Ok(unreadable)
    }

    fn add(&mut self, output: Output) -> Result<()> {
        if let Some(file) = &mut self.file {
            file.write_all(line(&output).as_bytes())
                .context("cannot write to --out")?;
        }
        self.run.outputs.insert(output.job, output);
        Ok(())
    }
}
