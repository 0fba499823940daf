//! Several methods' run over one folder: what is to be done, what is done, and its stored copy.

use std::collections::{BTreeMap, BTreeSet};

use gloo_file::Blob;
use serde::{Deserialize, Serialize};
use trace::batch::{Header, Job, Output, Plan, Shard, line};
use trace::method::{Setting, WHOLE_SENTENCES};
use trace::{Settings, Source};

use super::{
    files::{Files, Held, Role},
    store::Store,
};

/// All that is fixed when a run starts.
#[derive(Clone, Serialize, Deserialize)]
pub struct Task {
    /// Each system's name, and its settings with every default written out.
    pub systems: Vec<(String, Settings)>,
    pub source: Source,
    pub plan: Plan,
    /// The names of the labels and of the pictures that the plan needs.
    names: BTreeMap<Role, Vec<String>>,
}

/// What came of one job under one system.
#[derive(Clone, Serialize, Deserialize)]
pub enum Step {
    Done(Output),
    /// The picture could not be read, for this reason.
    Skipped(String),
}

/// The next caption to write.
pub struct Next {
    pub index: usize,
    pub job: Job,
    pub settings: Settings,
    pub picture: Held,
}

#[derive(Clone)]
pub struct Work {
    pub task: Task,
    pub files: Files,
    /// Every system takes a job before any takes the next, so that a picture is encoded once and
    /// the systems compare at any moment.
    pub steps: Vec<Step>,
    pub store: Option<Store>,
    /// Why the run would not outlive the page, if so.
    pub unstored: Option<String>,
}

impl Work {
    /// `tau` is the verifier's default.
    pub fn new(
        systems: &[Settings],
        source: Source,
        tau: Option<f64>,
        plan: Plan,
        mut files: Files,
    ) -> Self {
        let needed: BTreeSet<&String> = plan.jobs.iter().map(|job| &job.image).collect();
        files
            .list(Role::Pictures)
            .retain(|picture| needed.contains(&picture.name));
        let task = Task {
            systems: systems
                .iter()
                .map(|each| (name(each), each.resolved(tau)))
                .collect(),
            source,
            names: files
                .0
                .keys()
                .map(|&role| (role, files.names(role)))
                .collect(),
            plan,
        };
        Self {
            task,
            files,
            steps: Vec::new(),
            store: None,
            unstored: None,
        }
    }

    /// Copies the task and its files into the browser's storage. Without room the run goes on unstored.
    pub async fn keep(&mut self, on_copied: impl Fn(usize, usize)) {
        let store = match Store::create().await {
            Ok(store) => store,
            Err(cause) => return self.unstored = Some(cause),
        };
        match self.copy_into(&store, on_copied).await {
            Ok(()) => {
                self.files = self.task.files_in(&store);
                self.store = Some(store);
            }
            Err(cause) => {
                self.unstored = Some(cause);
                _ = store.delete().await;
            }
        }
    }

    async fn copy_into(
        &self,
        store: &Store,
        on_copied: impl Fn(usize, usize),
    ) -> Result<(), String> {
        // First, so that a copy cut short by a reload is seen and can be discarded.
        store.put_json("task", &self.task).await?;
        for (&role, files) in &self.files.0 {
            for (index, file) in files.iter().enumerate() {
                store
                    .put(&file_key(role, index), &file.blob().await?)
                    .await?;
                on_copied(index + 1, files.len());
            }
        }
        Ok(())
    }

    /// The newest stored run.
    pub async fn restore() -> Result<Option<Self>, String> {
        // Where there is no storage there is nothing to restore, and a new run says so.
        for store in Store::all().await.unwrap_or_default() {
            let Some(task) = store.get_json::<Task>("task").await? else {
                continue;
            };
            let mut steps = Vec::new();
            while let Some(step) = store.get_json(&step_key(steps.len())).await? {
                steps.push(step);
            }
            let files = task.files_in(&store);
            return Ok(Some(Self {
                task,
                files,
                steps,
                store: Some(store),
                unstored: None,
            }));
        }
        Ok(None)
    }

    pub fn total(&self) -> usize {
        self.task.plan.jobs.len() * self.task.systems.len()
    }

    pub fn next(&self) -> Option<Next> {
        let Task { systems, plan, .. } = &self.task;
        let index = self.steps.len() / systems.len();
        let job = plan.jobs.get(index)?.clone();
        let (_, settings) = &systems[self.steps.len() % systems.len()];
        let mut pictures = self.files.of(Role::Pictures).iter();
        let picture = pictures.find(|picture| picture.name == job.image)?.clone();
        Some(Next {
            index,
            settings: job.settings(settings),
            job,
            picture,
        })
    }

    /// Each system's outputs so far, as the file that `doubletake eval --out` writes.
    pub fn run_files(&self) -> Vec<Held> {
        let Task {
            systems,
            source,
            plan,
            ..
        } = &self.task;
        let file = |(index, (name, settings)): (usize, &(String, Settings))| {
            let mut text = line(&Header::new(source, settings, &plan.jobs, Shard::WHOLE));
            for step in self.steps.iter().skip(index).step_by(systems.len()) {
                if let Step::Done(output) = step {
                    text += &line(output);
                }
            }
            Held::new(&format!("{name}.jsonl"), Blob::new(&*text))
        };
        systems.iter().enumerate().map(file).collect()
    }

    /// Why pictures were skipped, each reason once.
    pub fn skipped(&self) -> BTreeSet<&str> {
        let reasons = self.steps.iter().filter_map(|step| match step {
            Step::Skipped(reason) => Some(reason.as_str()),
            Step::Done(_) => None,
        });
        reasons.collect()
    }
}

impl Task {
    fn files_in(&self, store: &Store) -> Files {
        let list = |(&role, names): (&Role, &Vec<String>)| {
            let held =
                |(index, name): (usize, &String)| Held::stored(name, store, file_key(role, index));
            (role, names.iter().enumerate().map(held).collect())
        };
        Files(self.names.iter().map(list).collect())
    }
}

pub fn step_key(step: usize) -> String {
    format!("step/{step}")
}

fn file_key(role: Role, index: usize) -> String {
    format!("{role:?}/{index}")
}

/// The method and what was chosen for it, such as "reverse tau=0.1".
pub fn name(settings: &Settings) -> String {
    let shown = |setting: &Setting| {
        let value = settings.values.get(setting.key)?;
        (setting.key != WHOLE_SENTENCES.key)
            .then(|| format!(" {}={}", setting.key, setting.show(*value)))
    };
    let chosen: String = settings.declared().filter_map(shown).collect();
    format!("{}{chosen}", settings.method.name())
}
