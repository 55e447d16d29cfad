//! Seeded randomness that gives the same bits natively and in wasm.

use std::sync::LazyLock;

// Two makes of one generator, with the same output. Each is the faster where it is used.
#[cfg(target_arch = "wasm32")]
use rand::rngs::ChaCha8Rng;
use rand::{Rng, SeedableRng};
#[cfg(not(target_arch = "wasm32"))]
use rand_chacha::ChaCha8Rng;

use crate::ahead::{Ahead, Batch};

/// One stream of draws. Each purpose has its own, so a change of policy leaves arrivals alone.
pub struct Random {
    bits: ChaCha8Rng,
    /// Taking a word from here is inlined; asking the generator for one is a call.
    words: Ahead<[u8; 4]>,
    ziggurat: &'static Ziggurat,
}

impl Clone for Random {
    fn clone(&self) -> Self {
        let mut bits = ChaCha8Rng::from_seed(self.bits.get_seed());
        bits.set_stream(self.bits.get_stream());
        bits.set_word_pos(self.bits.get_word_pos());
        Self { bits, words: self.words.clone(), ziggurat: self.ziggurat }
    }
}

impl Random {
    /// The stream depends on `owner`'s name, not its position, so adding a client leaves the others alone.
    pub fn new(seed: u32, purpose: &str, owner: &str) -> Self {
        let mut bits = ChaCha8Rng::seed_from_u64(seed.into());
        let label = purpose.bytes().chain([0]).chain(owner.bytes());
        bits.set_stream(label.fold(0, |hash, byte| scramble(hash + u64::from(byte))));
        Self { bits, words: Ahead::new(), ziggurat: &DECAY }
    }

    #[inline(always)]
    fn word(&mut self) -> u32 {
        u32::from_le_bytes(self.words.next(|words| Self::fill(&mut self.bits, words)))
    }

    #[inline(never)]
    fn fill(bits: &mut ChaCha8Rng, words: &mut Batch<[u8; 4]>) {
        bits.fill_bytes(words.as_flattened_mut());
    }

    /// Uniform, and never exactly 0 or 1.
    #[inline]
    pub fn unit(&mut self) -> f64 {
        (f64::from(self.word()) + 0.5) / 4_294_967_296.0
    }

    #[inline]
    pub(crate) fn below(&mut self, count: u32) -> u32 {
        ((u64::from(self.word()) * u64::from(count)) >> 32) as u32
    }

    /// With mean 1. rand_distr's is not used: it switches to the platform's maths under feature unification.
    #[inline(always)]
    pub(crate) fn exponential(&mut self) -> f64 {
        loop {
            let bits = self.word();
            let layer = (bits & 0xff) as usize;
            let x = (f64::from((bits >> 8) as i32) + 0.5) / 16_777_216.0 * self.ziggurat.edges[layer];
            if x < self.ziggurat.edges[layer + 1] {
                return x;
            }
            if let Some(x) = self.exponential_at_edge(layer, x) {
                return x;
            }
        }
    }

    #[cold]
    fn exponential_at_edge(&mut self, layer: usize, x: f64) -> Option<f64> {
        if layer == 0 {
            return Some(DECAY_TAIL - libm::log(self.unit()));
        }
        (self.height_in(self.ziggurat, layer) < libm::exp(-x)).then_some(x)
    }

    /// With mean 0 and deviation 1.
    fn normal(&mut self) -> f64 {
        let bell: &Ziggurat = &BELL;
        loop {
            let bits = self.word();
            let layer = (bits & 0xff) as usize;
            let x = (f64::from(bits as i32 >> 8) + 0.5) / 8_388_608.0 * bell.edges[layer];
            if x.abs() < bell.edges[layer + 1] {
                return x;
            }
            if layer == 0 {
                return self.normal_tail().copysign(x);
            }
            if self.height_in(bell, layer) < libm::exp(-x * x / 2.0) {
                return x;
            }
        }
    }

    #[cold]
    fn normal_tail(&mut self) -> f64 {
        loop {
            let beyond = self.exponential() / BELL_TAIL;
            if 2.0 * self.exponential() > beyond * beyond {
                return BELL_TAIL + beyond;
            }
        }
    }

    fn height_in(&mut self, ziggurat: &Ziggurat, layer: usize) -> f64 {
        let (low, high) = (ziggurat.heights[layer], ziggurat.heights[layer + 1]);
        low + (high - low) * self.unit()
    }
}

/// SplitMix64's mixing step, less its top bit so that small numbers can be added to the result.
pub(crate) fn scramble(value: u64) -> u64 {
    let mut bits = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    (bits ^ (bits >> 31)) >> 1
}

/// Where the tails of the 256-layer ziggurats start, and the area of a normal layer (Marsaglia and Tsang, 2000).
const DECAY_TAIL: f64 = 7.697_117_470_131_05;
const BELL_TAIL: f64 = 3.654_152_885_361_009;
const BELL_LAYER_AREA: f64 = 0.004_928_673_233_99;

/// Layers of equal area under a falling density, so that most draws need one multiplication.
struct Ziggurat {
    edges: [f64; 257],
    heights: [f64; 257],
}

impl Ziggurat {
    fn new(tail: f64, layer_area: f64, density: fn(f64) -> f64, inverse: fn(f64) -> f64) -> Self {
        let mut edges = [0.0; 257];
        (edges[0], edges[1]) = (layer_area / density(tail), tail);
        for layer in 2..256 {
            edges[layer] = inverse(layer_area / edges[layer - 1] + density(edges[layer - 1]));
        }
        Self { edges, heights: edges.map(density) }
    }
}

static DECAY: LazyLock<Ziggurat> = LazyLock::new(|| {
    Ziggurat::new(
        DECAY_TAIL,
        (DECAY_TAIL + 1.0) * libm::exp(-DECAY_TAIL),
        |x| libm::exp(-x),
        |y| -libm::log(y),
    )
});
static BELL: LazyLock<Ziggurat> = LazyLock::new(|| {
    Ziggurat::new(BELL_TAIL, BELL_LAYER_AREA, |x| libm::exp(-x * x / 2.0), |y| (-2.0 * libm::log(y)).sqrt())
});

/// A quantity that is drawn afresh each time: a work time or a token count.
#[derive(Clone, Copy)]
pub(crate) enum Spread {
    Fixed(f64),
    Exponential { mean: f64 },
    Lognormal { median: f64, sigma: f64 },
}

impl Spread {
    pub fn lognormal(median: f64, p99: f64) -> Self {
        const NORMAL_P99: f64 = 2.326_347_874_040_841;
        Self::Lognormal { median, sigma: libm::log(p99 / median) / NORMAL_P99 }
    }

    pub fn draw(self, random: &mut Random) -> f64 {
        let mut value = [0.0];
        self.fill(random, &mut value);
        value[0]
    }

    #[inline(never)]
    fn fill(self, random: &mut Random, values: &mut [f64]) {
        match self {
            Self::Fixed(value) => values.fill(value),
            Self::Exponential { mean } => values.fill_with(|| mean * random.exponential()),
            Self::Lognormal { median, sigma } => {
                values.fill_with(|| random.normal());
                values.iter_mut().for_each(|value| *value = median * libm::exp(sigma * *value));
            }
        }
    }

    pub fn mean(self) -> f64 {
        match self {
            Self::Fixed(mean) | Self::Exponential { mean } => mean,
            Self::Lognormal { median, sigma } => median * libm::exp(sigma * sigma / 2.0),
        }
    }
}

/// A stream that serves one `Spread` alone, and so can be drawn ahead.
#[derive(Clone)]
pub(crate) struct Draws {
    spread: Spread,
    random: Random,
    ahead: Ahead<f64>,
}

impl Draws {
    pub fn new(spread: Spread, random: Random) -> Self {
        Self { spread, random, ahead: Ahead::new() }
    }

    #[inline(always)]
    pub fn next(&mut self) -> f64 {
        self.ahead.next(|values| self.spread.fill(&mut self.random, values))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_share(draws: &[f64], above: f64, expected: f64) {
        let count = draws.len() as f64;
        let share = draws.iter().filter(|draw| **draw > above).count() as f64 / count;
        assert!(
            (share - expected).abs() < 4.0 * (expected / count).sqrt(),
            "{share} above {above}, not {expected}"
        );
    }

    #[test]
    fn exponential_draws_follow_the_survival_function_into_the_tail() {
        let mut random = Random::new(1, "test", "");
        let draws: Vec<f64> = (0..2_000_000).map(|_| random.exponential()).collect();
        for x in [0.01, 0.1, 0.5, 1.0, 2.0, 4.0, 7.0, 9.0] {
            assert_share(&draws, x, libm::exp(-x));
        }
    }

    #[test]
    fn lognormal_draws_have_the_median_and_p99_asked_for() {
        let mut random = Random::new(1, "test", "");
        let draws: Vec<f64> =
            (0..1_000_000).map(|_| Spread::lognormal(20.0, 300.0).draw(&mut random)).collect();
        assert_share(&draws, 20.0, 0.5);
        assert_share(&draws, 300.0, 0.01);
        // The same deviation below the median, and one that lies in the ziggurat's tail.
        assert_share(&draws, 20.0 / 15.0, 0.99);
        assert_share(&draws, 20.0 * libm::pow(15.0, 3.719 / 2.326), 0.0001);
    }
}
