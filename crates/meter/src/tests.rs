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

/// Whether `work` was refused memory under a limit of 1 MiB. Either way, all that it took is given back.
fn is_refused(work: impl FnOnce()) -> bool {
    let meter = Meter::new(1 << 20);
    let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| meter.measure(work)));
    let is_refused = result.is_err_and(|payload| payload.is::<Refused>());
    assert_eq!((meter.exceeded(), meter.used()), (true, 0));
    is_refused
}

#[test]
fn code_that_ignores_the_limit_is_unwound() {
    assert!(is_refused(|| drop(black_box(Vec::<u8>::with_capacity(isize::MAX as usize / 2)))));
    assert!(is_refused(|| drop(black_box(vec![0u8; 100 << 20]))));
    assert!(is_refused(|| (0..100)
        .fold(Vec::new(), |mut all, _| {
            all.resize(all.len() + (1 << 20), 1u8);
            black_box(all)
        })
        .clear()));
    assert!(is_refused(|| drop(black_box(
        (0..1 << 20).map(|_| [1u8; 99]).collect::<std::collections::LinkedList<_>>()
    ))));
    assert!(!is_refused(|| drop(black_box(vec![1u8; 8 << 20]))));
}

#[test]
fn a_thread_is_not_refused_for_what_others_took() {
    let meter = Meter::new(1 << 20);
    meter.add(1 << 30);
    assert_eq!(meter.measure(|| black_box(vec![1u8; 512 << 10])).len(), 512 << 10);
}

#[test]
fn a_thread_that_is_unwinding_is_not_refused_again() {
    struct Greedy;
    impl Drop for Greedy {
        fn drop(&mut self) {
            drop(black_box(vec![0u8; 100 << 20]));
        }
    }
    assert!(is_refused(|| {
        let _greedy = Greedy;
        drop(black_box(vec![0u8; 100 << 20]));
    }));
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
