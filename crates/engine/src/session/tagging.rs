//! Lets a model with REVERSE's tags write and read them between the tokens that a method chooses.
//!
//! The methods see only the answer's text, so budgets, rewinds and links count the same tokens with
//! tags as without.

use decode::ModelError;
use models::smolvlm::Reading;
use trace::Settings;
use trace::adapter::Tag;

use super::Session;
use crate::tags::{MOST_IN_A_ROW, around_phrases, likeliest};

impl Session<'_> {
    /// Says that the model is about to read this answer, not write it. From its next start on it
    /// is then given a tag at each end of each phrase, as it was in training.
    pub fn dictate(&mut self, tokens: &[u32]) {
        if self.engine().tags().is_some() {
            self.dictated = around_phrases(self.engine().vocabulary(), tokens);
        }
    }

    /// A prefix that fills the budget is a text to check, so it is dictated. Any other is the
    /// model's own beginning, and gets the tags that it had.
    pub(crate) fn prepare_for(&mut self, settings: &Settings) {
        self.dictated.clear();
        if settings.is_dictated() {
            self.dictate(&settings.prefix);
        }
    }

    /// The tags of sequence 0 after each number of its tokens.
    pub fn tags(&self) -> &[Vec<Tag>] {
        self.sequences.get(&0).map_or(&[], |own| &own.tags)
    }

    /// Feeds the tags that follow `length` tokens, and leaves the last one's reading in `reading`.
    pub(super) async fn write_tags(
        &mut self,
        number: usize,
        length: usize,
        reading: &mut Reading,
    ) -> Result<Vec<Tag>, ModelError> {
        let Some(head) = self.engine().tags() else {
            return Ok(Vec::new());
        };
        // A second branch must read what the first did, or the two could not be compared.
        let given = match number {
            0 => self.dictated.get(length).cloned(),
            _ => self.tags().get(length).cloned(),
        };
        let tags = &mut self.sequence(number).tags;
        tags.truncate(length);
        tags.push(Vec::new());
        for count in 0..MOST_IN_A_ROW {
            let tag = match &given {
                Some(given) => given.get(count).copied(),
                None => likeliest(head.chances(&reading.states)),
            };
            let Some(tag) = tag else { break };
            let sequence = &self.sequences[&number];
            let rows = [self.row(sequence, self.position(sequence, length), true)];
            let input = &head.embed[tag as usize * head.width()..][..head.width()];
            let logits = !reading.logits.is_empty();
            let readings = self.feed(&rows, input, logits, &sequence.hook);
            *reading = readings.await?.remove(0);
            self.sequence(number).tags[length].push(tag);
        }
        Ok(self.sequences[&number].tags[length].clone())
    }
}
