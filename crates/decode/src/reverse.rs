//! Retrospective resampling, from *Generate, but Verify* (REVERSE).
//!
//! Write; check each phrase as it closes; take back one whose ⟨UN⟩ is above τ and try again a
//! little hotter. After K failures in a row go back to the start of the sentence, and after N in
//! all give up. Two things are added, since a small model repeats itself: [`Forks`] makes each
//! retry differ, and [`Suspects`] keeps a rejected idea from coming back.

use trace::{
    CutReason, EndReason, Outcome, Rewind, RewindReason, Settings,
    method::{
        HINT, LOCAL_ATTEMPTS, SECOND_ROUND, TAU, TEMPERATURE, TEMPERATURE_STEP, TOTAL_ATTEMPTS,
    },
};

use crate::{
    DecodeError, Model,
    draft::Draft,
    forks::{Forks, Lean},
    suspects::{Fault, Suspects},
};

/// The paper's cap on how far failures raise the temperature.
const MOST_HEAT: f64 = 0.5;

pub async fn run<M: Model>(draft: &mut Draft<'_, M>) -> Result<EndReason, DecodeError> {
    let settings = draft.settings;
    let mut state = State {
        tau: settings.get(&TAU) as f32,
        question: settings.prompt.clone(),
        second_round: second_round(&settings.prompt).filter(|_| settings.is_on(&SECOND_ROUND)),
        ..State::default()
    };
    loop {
        let barred = state.forks.barred(draft, &state.suspects).await?;
        let end = draft
            .write(temperature(settings, state.failures), &barred)
            .await?;

        let Some(fault) = state.verify(draft, end).await? else {
            match end {
                Some(end) => return Ok(draft.finish(end)),
                None => continue,
            }
        };
        let sentence = draft.answer.sentence_start(fault.blamed).max(draft.given());
        if state.is_out_of_attempts(settings, sentence) {
            draft.cut(sentence, CutReason::Doubted);
            return Ok(EndReason::OutOfAttempts);
        }
        if state.rewind(draft, &fault, sentence) == RewindReason::Ending {
            draft.close().await?;
        }
        draft.reader.ask(state.question(settings));
    }
}

#[derive(Default)]
struct State {
    tau: f32,
    /// In a row. The paper's "correcting" is this being above zero.
    failures: u32,
    /// A phrase that passes beyond this position ends the run of failures.
    last_fork: usize,
    /// The start and fork of the last sentence that was given up.
    given_up: Option<(usize, usize)>,
    rewinds: u32,
    question: String,
    /// The question to ask instead, until it has been.
    second_round: Option<String>,
    suspects: Suspects,
    forks: Forks,
}

impl State {
    /// Checks the phrases that are due, up to the first that fails.
    async fn verify<M: Model>(
        &mut self,
        draft: &mut Draft<'_, M>,
        end: Option<EndReason>,
    ) -> Result<Option<Fault>, DecodeError> {
        while let Some(claim) = draft.next_claim(end).await? {
            let (outcome, fault) = self.suspects.examine(&claim, draft, self.tau);
            draft.record(&claim, outcome);
            match fault {
                Some(fault) if fault.blamed >= draft.given() => return Ok(Some(fault)),
                _ if outcome == Outcome::Passed && claim.positions.end > self.last_fork => {
                    self.failures = 0;
                }
                _ => {}
            }
        }
        // τ = 1 doubts nothing, not even a loop.
        let loop_start = draft.answer.loop_start().filter(|_| self.tau < 1.0);
        Ok(loop_start
            .filter(|&start| start >= draft.given())
            .map(Fault::looping))
    }

    /// Takes back a fault in the sentence that starts at `sentence`, as little as will do.
    fn rewind<M: Model>(
        &mut self,
        draft: &mut Draft<'_, M>,
        fault: &Fault,
        sentence: usize,
    ) -> RewindReason {
        let settings = draft.settings;
        let gives_up = self.is_last_local_attempt(settings);
        let may_ask_again = self.second_round.is_some() && sentence == 0;
        self.failures += 1;
        self.rewinds += 1;
        let (forks, suspects) = (&mut self.forks, &self.suspects);

        let (reason, to, fork) = if fault.is_loop {
            let fork = forks.choose(draft, suspects, sentence..=fault.blamed, Lean::Early);
            (RewindReason::Loop, sentence, fork)
        } else if may_ask_again && (gives_up || fault.is_premise) {
            self.question = self.second_round.take().unwrap_or_default();
            (RewindReason::SecondRound, 0, fault.blamed)
        } else if (gives_up || self.failures > 1)
            && let Some(ending) = draft.ending(fault.start)
        {
            (RewindReason::Ending, ending, ending)
        } else if gives_up {
            // A sentence that is given up again must differ sooner than the last time.
            let again = self.given_up.filter(|&(start, _)| start == sentence);
            let latest = again.map_or(fault.start, |(_, fork)| {
                fault.start.min(fork.saturating_sub(1))
            });
            forks.bar_lead_in(draft, fault.start);
            let fork = forks.choose(
                draft,
                suspects,
                sentence..=latest.max(sentence),
                Lean::Early,
            );
            self.given_up = Some((sentence, fork));
            (RewindReason::Sentence, sentence, fork)
        } else {
            // As in the paper, everything up to the last accepted phrase stays.
            let ends = draft.claims.iter().map(|claim| claim.positions.end);
            let accepted = ends
                .filter(|&end| end <= fault.start)
                .fold(sentence, usize::max);
            let fork = forks.choose(draft, suspects, accepted..=fault.blamed, Lean::Late);
            (
                RewindReason::Phrase,
                fork.min(fault.start).max(accepted),
                fork,
            )
        };
        forks.bar(&draft.answer, fault.blamed);
        forks.bar(&draft.answer, fork);
        self.last_fork = fork;
        draft.rewind(Rewind {
            to,
            fork,
            reason,
            attempt: self.failures,
            temperature: temperature(settings, self.failures - 1),
            next_temperature: temperature(settings, self.failures),
        });
        reason
    }

    fn is_last_local_attempt(&self, settings: &Settings) -> bool {
        (self.failures + 1).is_multiple_of(settings.get(&LOCAL_ATTEMPTS) as u32)
    }

    /// Whether a failure in the sentence that starts at `sentence` ends the run. A question whose
    /// first sentence is given up gets no answer, since the guesses that remain are worse still.
    fn is_out_of_attempts(&self, settings: &Settings, sentence: usize) -> bool {
        let is_unanswerable = settings.prompt.trim_end().ends_with('?')
            && sentence == 0
            && self.second_round.is_none()
            && self.is_last_local_attempt(settings);
        is_unanswerable || self.rewinds >= settings.get(&TOTAL_ATTEMPTS) as u32
    }

    /// The question, with the paper's hint if the settings ask for it.
    fn question(&self, settings: &Settings) -> String {
        let mut question = self.question.clone();
        let latest = self.suspects.latest(5);
        if settings.is_on(&HINT) && !latest.is_empty() {
            let phrases = latest.join(", ");
            question = format!("{question} (Hint: potential incorrect phrases -> {phrases})");
        }
        question
    }
}

fn temperature(settings: &Settings, failures: u32) -> f32 {
    let heat = f64::from(failures) * settings.get(&TEMPERATURE_STEP);
    (settings.get(&TEMPERATURE) + heat.min(MOST_HEAT)) as f32
}

/// The paper asks the model to name a false premise. One this small cannot follow that, but it
/// can say whether the thing that the question names is there.
fn second_round(prompt: &str) -> Option<String> {
    let mut phrases = concepts::phrases(prompt).into_iter();
    let noun = phrases
        .rfind(|phrase| phrase.checkable && !phrase.predicate)?
        .head;
    let thing = concepts::lexicon::with_article(&noun);
    Some(format!("Is there {thing} in the image? If so: {prompt}"))
}
