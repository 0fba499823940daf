//! The one integer instruction that matrix products rest on, for each kind of processor.

use bytemuck::cast;
use wide::{i16x8, i32x4};

/// A vector whose lanes each hold one i32, or a pair of i16.
pub trait Simd: Copy {
    const LANES: usize;

    fn splat(lane: i32) -> Self;
    /// Loads the first `2 * LANES` values.
    fn load_i8(values: &[i8]) -> Self;
    /// Loads the first `2 * LANES` values.
    fn load_i16(values: &[i16]) -> Self;
    /// Adds to each lane the dot product of that lane's pairs in `a` and `b`.
    fn add_dot(self, a: Self, b: Self) -> Self;
    fn store(self, lanes: &mut [i32]);
}

/// 128 bits: WebAssembly's `simd128`, NEON or SSE2.
#[derive(Clone, Copy)]
pub struct Baseline(i32x4);

impl Simd for Baseline {
    const LANES: usize = 4;

    #[inline(always)]
    fn splat(lane: i32) -> Self {
        Self(i32x4::splat(lane))
    }

    #[inline(always)]
    fn load_i8(values: &[i8]) -> Self {
        let values = &values[..8];
        cfg_select! {
            // SAFETY: the slice holds the eight bytes that are read.
            all(target_arch = "wasm32", target_feature = "simd128") => unsafe {
                Self(std::mem::transmute::<std::arch::wasm32::v128, i32x4>(
                    std::arch::wasm32::i16x8_load_extend_i8x8(values.as_ptr()),
                ))
            },
            _ => Self(cast::<[i16; 8], _>(std::array::from_fn(|at| values[at].into()))),
        }
    }

    #[inline(always)]
    fn load_i16(values: &[i16]) -> Self {
        Self(bytemuck::pod_read_unaligned(bytemuck::cast_slice(
            &values[..8],
        )))
    }

    #[inline(always)]
    fn add_dot(self, a: Self, b: Self) -> Self {
        Self(self.0 + cast::<_, i16x8>(a.0).dot(cast(b.0)))
    }

    #[inline(always)]
    fn store(self, lanes: &mut [i32]) {
        lanes[..4].copy_from_slice(&self.0.to_array());
    }
}

#[cfg(target_arch = "x86_64")]
pub mod avx2 {
    use std::arch::x86_64::*;

    /// 256 bits. Only a body given to [`try_run`] may use this type.
    #[derive(Clone, Copy)]
    pub struct Avx2(__m256i);

    // SAFETY, for all: the processor has AVX2, and slicing checks each load and store.
    impl super::Simd for Avx2 {
        const LANES: usize = 8;

        #[inline(always)]
        fn splat(lane: i32) -> Self {
            Self(unsafe { _mm256_set1_epi32(lane) })
        }

        #[inline(always)]
        fn load_i8(values: &[i8]) -> Self {
            Self(unsafe { _mm256_cvtepi8_epi16(_mm_loadu_si128(values[..16].as_ptr().cast())) })
        }

        #[inline(always)]
        fn load_i16(values: &[i16]) -> Self {
            Self(unsafe { _mm256_loadu_si256(values[..16].as_ptr().cast()) })
        }

        #[inline(always)]
        fn add_dot(self, a: Self, b: Self) -> Self {
            Self(unsafe { _mm256_add_epi32(self.0, _mm256_madd_epi16(a.0, b.0)) })
        }

        #[inline(always)]
        fn store(self, lanes: &mut [i32]) {
            unsafe { _mm256_storeu_si256(lanes[..8].as_mut_ptr().cast(), self.0) }
        }
    }

    /// Runs `body`, compiled for AVX2 with all that is inlined into it, if the processor has that.
    pub fn try_run(body: impl FnOnce()) -> bool {
        #[target_feature(enable = "avx2")]
        fn run(body: impl FnOnce()) {
            body();
        }
        let detected = is_x86_feature_detected!("avx2");
        if detected {
            // SAFETY: AVX2 was just detected.
            unsafe { run(body) };
        }
        detected
    }
}

/// Runs `body` with the type `S` set to the widest vectors that this processor has.
///
/// What the body calls must be `#[inline(always)]`, or it is compiled for the baseline.
macro_rules! with_simd {
    ($S:ident => $body:expr) => {{
        #[cfg(target_arch = "x86_64")]
        let done = $crate::cpu::simd::avx2::try_run(
            #[inline(always)]
            || {
                #[allow(dead_code, reason = "float loops vectorise without naming the type")]
                type $S = $crate::cpu::simd::avx2::Avx2;
                $body
            },
        );
        #[cfg(not(target_arch = "x86_64"))]
        let done = false;
        if !done {
            #[allow(dead_code, reason = "float loops vectorise without naming the type")]
            type $S = $crate::cpu::simd::Baseline;
            $body
        }
    }};
}
pub(crate) use with_simd;
