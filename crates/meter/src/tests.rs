use super::*;
use std::hint::black_box;

#[global_allocator]
static ALLOCATOR: Metered = Metered;

#[test]
fn only_memory_held_at_once_counts() {
    let meter = Meter::new(4 << 20);
    meter.measure(|| (0..100).for_each(|_| drop(black_box(vec![1u8; 1 << 20]))));
    assert!(!meter.exceeded());
    meter.measure(|| drop(black_box((0..100_000).map(|_| vec![1u8; 100]).collect::<Vec<_>>())));
    assert!(meter.exceeded());
}

#[test]
fn blocks_keep_their_contents_through_reuse_and_resizing() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut blocks = vec![Vec::new(); 256];
    with_spares(|| {
        for _ in 0..100_000 {
            let index = random.u8(..);
            let block = &mut blocks[usize::from(index)];
            assert!(block.iter().all(|&byte| byte == index));
            block.resize(random.usize(..700) * random.usize(..2), index);
            block.shrink_to_fit();
        }
    });
}

#[test]
fn exempt_memory_is_not_charged() {
    let meter = Meter::new(1 << 20);
    let _held = meter.measure(|| exempt(|| black_box(vec![1u8; 8 << 20])));
    assert!(!meter.exceeded());
    assert!(meter.has_room(1 << 20) && !meter.has_room(2 << 20));
}

#[test]
fn a_block_is_credited_to_its_owner_wherever_it_is_freed() {
    let (owner, other) = (Meter::new(u64::MAX), Meter::new(u64::MAX));
    let block = || black_box(vec![1u8; 8 << 20]);
    let (owned, unowned, kept) = (owner.measure(block), block(), other.measure(block));
    let before = other.used();
    std::thread::scope(|scope| drop(scope.spawn(|| other.measure(|| drop((owned, unowned))))));
    assert_eq!((owner.used(), other.used()), (0, before));
    drop(kept);
    assert_eq!(other.used(), 0);
}

#[test]
fn a_block_may_outlive_its_meter_and_move_to_another() {
    let mut block = Meter::new(u64::MAX).measure(|| vec![1u8; 1 << 20]);
    let later = Meter::new(u64::MAX);
    later.measure(|| block.resize(4 << 20, 1));
    assert!(later.used() >= 4 << 20);
    drop(block);
    assert_eq!(later.used(), 0);
}
