//! Between what a decoding method asks to see and the decoder's hooks.

use decode::{ModelError, Output, Sight};
use models::smolvlm::{Config, Hook};

/// The hook for a sight, in a model that may have fewer blocks than it names.
pub fn hook(sight: &Sight, config: &Config) -> Result<Hook, ModelError> {
    let depth = config.text_config.num_hidden_layers;
    // What a block decides takes effect in the next.
    let (first, needed, hook) = match sight.clone() {
        Sight::Plain | Sight::SecondPicture => return Ok(Hook::None),
        Sight::LeastAttended { ranking_block, .. } => {
            (ranking_block, 2, Hook::Mask { ranking_block })
        }
        Sight::LookingAgain {
            watched,
            threshold,
            ratio,
        } => {
            let watched = watched.start..watched.end.min(depth - 1);
            (
                watched.start,
                2,
                Hook::LookAgain {
                    watched,
                    threshold,
                    ratio,
                },
            )
        }
        Sight::WithExits(mut exits) => {
            let first = exits.first().copied().unwrap_or(depth);
            exits.retain(|&blocks| blocks < depth);
            (first, 1, Hook::Exits(exits))
        }
    };
    if first + needed > depth {
        let cause =
            format!("these settings begin at block {first}, and the model has only {depth} blocks");
        return Err(ModelError::Failed(cause));
    }
    Ok(hook)
}

/// How many image tokens the sight leaves after a ranking block.
pub fn kept(sight: &Sight, config: &Config) -> usize {
    match sight {
        Sight::LeastAttended { kept, .. } => *kept,
        _ => config.image_tokens(),
    }
}

/// The part of an output that the sight asked for, from what its hook found.
pub fn findings(sight: &Sight, hooked: Vec<f32>, config: &Config) -> Output {
    let mut output = Output::default();
    match sight {
        Sight::Plain | Sight::SecondPicture => {}
        Sight::LeastAttended { .. } => {
            let visible = (0..=u8::MAX)
                .zip(hooked)
                .filter(|&(_, hidden)| hidden == 0.0);
            output.kept = visible.map(|(token, _)| token).collect();
        }
        Sight::LookingAgain { .. } => output.uncertainty = hooked,
        Sight::WithExits(_) => {
            let exits = hooked.chunks(config.text_config.vocab_size);
            output.exits = exits.map(<[f32]>::to_vec).collect();
        }
    }
    output
}
