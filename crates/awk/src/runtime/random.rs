//! `rand`, giving gawk's sequence for each seed: BSD's additive generator, shuffled as by Bays and Durham.

const DEGREE: usize = 63;
const SHUFFLED: usize = 512;

pub(crate) struct Random {
    state: [u32; DEGREE],
    position: usize,
    shuffle: [u32; SHUFFLED],
    latest: u32,
}

impl Random {
    pub fn new(seed: u32) -> Self {
        let mut state = [seed; DEGREE];
        for index in 1..DEGREE {
            state[index] = park_miller(state[index - 1] as i32);
        }
        let mut random = Self { state, position: 0, shuffle: [0; SHUFFLED], latest: 0 };
        random.shuffle = std::array::from_fn(|_| random.additive());
        random.latest = random.additive();
        for _ in 0..10 * DEGREE {
            random.shuffled();
        }
        random
    }

    fn additive(&mut self) -> u32 {
        let next = (self.position + 1) % DEGREE;
        self.state[next] = self.state[next].wrapping_add(self.state[self.position]);
        self.position = next;
        self.state[next] >> 1
    }

    fn shuffled(&mut self) -> f64 {
        let fresh = self.additive();
        self.latest = std::mem::replace(&mut self.shuffle[self.latest as usize % SHUFFLED], fresh);
        f64::from(self.latest)
    }

    /// A number from 0 up to but not including 1.
    pub fn fraction(&mut self) -> f64 {
        const RANGE: f64 = (1u32 << 31) as f64;
        loop {
            let fraction = (0.5 + (self.shuffled() / RANGE + self.shuffled()) / RANGE) - 0.5;
            if fraction < 1.0 {
                return fraction;
            }
        }
    }
}

fn park_miller(previous: i32) -> u32 {
    let previous = if previous == 0 { 123_459_876 } else { previous };
    let next = 16807 * (previous % 127_773) - 2836 * (previous / 127_773);
    (if next < 0 { next + i32::MAX } else { next }) as u32
}
