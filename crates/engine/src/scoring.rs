//! Scoring with the real sentence encoder. It needs no vision-language model.

use std::marker::PhantomData;

use models::TextEncoder;
use score::files::FileError;
use score::halfscore::{Encoder, Scorer};
use trace::score::{Inputs, Leaderboard, Score};

use crate::Error;

/// Keeps the encoder and the vectors that it has made.
///
/// Each method takes a `load` that fetches the encoder. It is called only when a term first needs
/// a vector, so CHAIR and question sets download nothing.
#[derive(Default)]
pub struct Scoring {
    scorer: Scorer,
    encoder: Option<TextEncoder>,
}

impl Scoring {
    pub fn with_encoder(encoder: TextEncoder) -> Self {
        Self {
            scorer: Scorer::default(),
            encoder: Some(encoder),
        }
    }

    pub async fn score<E: From<Error>>(
        &mut self,
        caption: &str,
        references: &[impl AsRef<str>],
        load: impl AsyncFnMut() -> Result<TextEncoder, E>,
    ) -> Result<Score, E> {
        let mut encoder = Lazy {
            loaded: &mut self.encoder,
            load,
            error: PhantomData,
        };
        self.scorer
            .score(caption, references, &mut encoder)
            .await
            .map_err(|failure| failure.0)
    }

    /// `progress` is told the captions done and their total.
    pub async fn evaluate<E: From<Error>>(
        &mut self,
        inputs: &Inputs,
        load: impl AsyncFnMut() -> Result<TextEncoder, E>,
        progress: impl FnMut(usize, usize),
    ) -> Result<Leaderboard, E> {
        let mut encoder = Lazy {
            loaded: &mut self.encoder,
            load,
            error: PhantomData,
        };
        let board = score::leaderboard::evaluate(inputs, &mut self.scorer, &mut encoder, progress);
        board.await.map_err(|failure| failure.0)
    }
}

struct Lazy<'a, F, E> {
    loaded: &'a mut Option<TextEncoder>,
    load: F,
    error: PhantomData<E>,
}

/// The caller's error, to which a file's converts by way of the engine's.
struct Failure<E>(E);

impl<E: From<Error>> From<FileError> for Failure<E> {
    fn from(error: FileError) -> Self {
        Self(Error::from(error).into())
    }
}

impl<F, E> Encoder for Lazy<'_, F, E>
where
    F: AsyncFnMut() -> Result<TextEncoder, E>,
    E: From<Error>,
{
    type Error = Failure<E>;

    async fn encode(&mut self, terms: &[String]) -> Result<Vec<Vec<f32>>, Self::Error> {
        let encoder = match self.loaded {
            Some(encoder) => encoder,
            None => self.loaded.insert((self.load)().await.map_err(Failure)?),
        };
        encoder
            .embed(terms)
            .map_err(|error| Failure(Error::from(error).into()))
    }
}
