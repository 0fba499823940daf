//! What a decoding method needs from a model. The engine implements it, and so do test scripts.

/// What one row feeds to the decoder.
#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    Token(u32),
    /// `[width]`, in the space of the token embeddings.
    Embedding(Vec<f32>),
}

/// One input to one sequence. Rows of the same sequence in one step must follow each other.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub sequence: usize,
    /// How many answer tokens precede this input. Any later ones are dropped: that is a rewind.
    pub length: usize,
    pub input: Input,
}

/// What the model says after one row.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Output {
    /// `[vocabulary]`, for the next token.
    pub logits: Vec<f32>,
    /// The verifier's probability that the phrase holding the token just fed is unsupported by
    /// the picture. It means nothing outside a phrase, and is `None` without a verifier.
    pub un: Option<f32>,
    /// `[image tokens]`, row by row: the share of attention that fell on each part of the picture.
    pub attention: Vec<f32>,
}

/// Why a model gave no output.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ModelError {
    #[error("stopped")]
    Cancelled,
    #[error("{0}")]
    Failed(String),
}

/// A vision-language model looking at one picture.
#[expect(async_fn_in_trait, reason = "runs stay on one thread")]
pub trait Model {
    /// A token's bytes, which may be part of a character. Empty for special tokens.
    fn bytes(&self, token: u32) -> &[u8];

    /// The token that ends an answer.
    fn end_token(&self) -> u32;

    /// Begins an empty answer to `question` in `sequence`, and predicts its first token.
    async fn start(&mut self, sequence: usize, question: &str) -> Result<Output, ModelError>;

    /// Feeds all rows in one pass and gives an output for each.
    async fn step(&mut self, rows: Vec<Row>) -> Result<Vec<Output>, ModelError>;
}
