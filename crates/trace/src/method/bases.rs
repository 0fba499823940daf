//! The settings of the five decoders that can also write under `reverse`. `docs/methods.md`
//! says where the defaults depart from the papers', and why.

use super::{Kind, Method, Setting};

/// What [`BASE`] chooses among. Runs hold places in this list, so a new one goes at the end.
pub const BASES: [Method; 6] = [
    Method::Greedy,
    Method::Lead,
    Method::Vcd,
    Method::Memvr,
    Method::Sid,
    Method::Dola,
];

pub const BASE: Setting = Setting {
    key: "base",
    label: "Base decoder",
    help: "The method that writes between rewinds. Its own settings then apply too.",
    kind: Kind::Choice(&["plain", "lead", "vcd", "memvr", "sid", "dola"]),
    min: 0.0,
    max: (BASES.len() - 1) as f64,
    default: 0.0,
};

pub const ALPHA: Setting = Setting {
    key: "alpha",
    label: "Contrast α",
    help: "How strongly to subtract what the weakened branch expects. 0 subtracts nothing.",
    kind: Kind::Number { step: 0.1 },
    min: 0.0,
    max: 5.0,
    default: 1.0,
};

pub const BETA: Setting = Setting {
    key: "beta",
    label: "Plausibility β",
    help: "Only tokens with at least this share of the likeliest one's probability can be chosen. 1 leaves only that one.",
    kind: Kind::Number { step: 0.01 },
    min: 0.01,
    max: 1.0,
    default: 0.1,
};

pub(super) const VCD_ALPHA: Setting = Setting {
    default: 0.5,
    ..ALPHA
};

pub(super) const DOLA_BETA: Setting = Setting {
    default: 0.5,
    ..BETA
};

pub const NOISE_STEP: Setting = Setting {
    key: "noise_step",
    label: "Noise step",
    help: "How far along a diffusion schedule the second picture is noised. At 999 almost nothing of it is left.",
    kind: Kind::Whole,
    min: 0.0,
    max: 999.0,
    default: 500.0,
};

pub const PATCHES: Setting = Setting {
    key: "patches",
    label: "Patches kept",
    help: "The weakened branch sees only this many of the picture's 64 patches: the least attended. The paper's k.",
    kind: Kind::Whole,
    min: 0.0,
    max: 64.0,
    default: 6.0,
};

pub const RANKING_BLOCK: Setting = Setting {
    key: "ranking_block",
    label: "Ranking block",
    help: "The block, counted from 0, whose attention ranks the patches. The later blocks see only those kept.",
    kind: Kind::Whole,
    min: 0.0,
    max: 28.0,
    default: 1.0,
};

pub const FIRST_EXIT: Setting = Setting {
    key: "first_exit",
    label: "First early exit",
    help: "How many blocks lie before the first state that is read as if it were the last.",
    kind: Kind::Whole,
    min: 0.0,
    max: 29.0,
    default: 0.0,
};

pub const EXITS: Setting = Setting {
    key: "exits",
    label: "Early exits",
    help: "How many states are tried, one after every second block. The one that disagrees most with the last is subtracted.",
    kind: Kind::Whole,
    min: 1.0,
    max: 8.0,
    default: 8.0,
};

pub const PENALTY: Setting = Setting {
    key: "penalty",
    label: "Repetition penalty",
    help: "Weakens by this factor the score of a token that the answer already holds. 1 is no penalty.",
    kind: Kind::Number { step: 0.05 },
    min: 1.0,
    max: 2.0,
    default: 1.2,
};

pub const RATIO: Setting = Setting {
    key: "ratio",
    label: "Share of the second look",
    help: "How much of one block's MLP output is replaced by a second look at the picture. 0 replaces nothing. The paper's r.",
    kind: Kind::Number { step: 0.01 },
    min: 0.0,
    max: 1.0,
    default: 0.12,
};

pub const UNCERTAINTY: Setting = Setting {
    key: "uncertainty",
    label: "Uncertainty",
    help: "Look again after the first watched block whose ten likeliest tokens have more than this share of the greatest possible entropy.",
    kind: Kind::Number { step: 0.01 },
    min: 0.0,
    max: 1.0,
    default: 0.75,
};

pub const FIRST_BLOCK: Setting = Setting {
    key: "first_block",
    label: "First watched block",
    help: "The first block, counted from 0, whose uncertainty is measured.",
    kind: Kind::Whole,
    min: 0.0,
    max: 28.0,
    default: 6.0,
};

pub const BLOCKS: Setting = Setting {
    key: "blocks",
    label: "Watched blocks",
    help: "How many blocks in a row are watched.",
    kind: Kind::Whole,
    min: 1.0,
    max: 12.0,
    default: 9.0,
};

pub const WINDOW: Setting = Setting {
    key: "window",
    label: "Window",
    help: "The fewest steps spent on plain tokens before blending may begin again. The paper's W.",
    kind: Kind::Whole,
    min: 0.0,
    max: 256.0,
    default: 8.0,
};

pub const SWITCHES: Setting = Setting {
    key: "switches",
    label: "Latent spells",
    help: "After leaving the latent mode this many times, stay with plain tokens. 0 never blends. The paper's C.",
    kind: Kind::Whole,
    min: 0.0,
    max: 50.0,
    default: 5.0,
};

pub const LOW_ENTROPY: Setting = Setting {
    key: "low_entropy",
    label: "Entropy to leave",
    help: "Leave the latent mode when the entropy is below its value on entering, and below this many nats.",
    kind: Kind::Number { step: 0.05 },
    min: 0.0,
    max: 10.0,
    default: 10.0,
};

pub const HIGH_ENTROPY: Setting = Setting {
    key: "high_entropy",
    label: "Entropy to enter",
    help: "Enter the latent mode when the entropy is above its value on leaving, and above this many nats.",
    kind: Kind::Number { step: 0.05 },
    min: 0.0,
    max: 10.0,
    default: 3.0,
};

pub const ANCHOR: Setting = Setting {
    key: "anchor",
    label: "Visual anchor",
    help: "What stands for the picture: the mean of its marker tokens, which hold nothing of it, or the mean of its own patches.",
    kind: Kind::Choice(&["markers", "picture"]),
    min: 0.0,
    max: 1.0,
    default: 1.0,
};

pub const ANCHOR_WEIGHT: Setting = Setting {
    key: "anchor_weight",
    label: "Anchor weight",
    help: "The anchor's share of the blend on entering the latent mode. It falls to 0 at the token budget. The paper's λ.",
    kind: Kind::Number { step: 0.05 },
    min: 0.0,
    max: 1.0,
    default: 0.4,
};
