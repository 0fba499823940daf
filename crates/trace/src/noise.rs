//! The noise that VCD adds to its second picture. It is the same for every run, so that the
//! picture is encoded once and the page can draw it with no model.

/// One step of a diffusion schedule of a thousand.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Noise {
    /// What a pixel is multiplied by.
    pub signal: f32,
    /// The standard deviation of what is added.
    pub spread: f32,
}

impl Noise {
    pub fn at(step: usize) -> Self {
        let variance = |at: usize| {
            let sigmoid = 1.0 / (1.0 + libm::expf(6.0 - 12.0 * at as f32 / 999.0));
            1e-5 + (0.005 - 1e-5) * f64::from(sigmoid)
        };
        let left: f64 = (0..=step).map(|at| 1.0 - variance(at)).product();
        Self {
            signal: left.sqrt() as f32,
            spread: (1.0 - left).sqrt() as f32,
        }
    }

    /// Noises a value between -1 and 1, which is number `index` of a `[y, x, colour]` tile. The
    /// result is not clipped.
    pub fn apply(self, value: f32, index: usize) -> f32 {
        self.signal * value + self.spread * normal(index as u64)
    }
}

/// Draw number `index` from a standard normal distribution: SplitMix64, then Box-Muller.
fn normal(index: u64) -> f32 {
    let mut bits = (index + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^= bits >> 31;
    let [radius, turn] =
        [bits >> 40, bits & 0xff_ffff].map(|part| (part + 1) as f32 / 16_777_216.0);
    (-2.0 * libm::logf(radius)).sqrt() * libm::cosf(std::f32::consts::TAU * turn)
}
