//! The simulator notices each kind of fault and names its place, and passes the same kernel without the fault.

use std::fs;

use xelower_harness::FailureKind::{self, *};
use xelower_harness::{Igc, Launch, Ocloc, Result, Simulation, failure_kind};

const DEVICES: [&str; 2] = ["dg2", "bmg"];

fn on_each_device(test: impl Fn(&mut Simulation) -> Result<()>) -> Result<()> {
    let ocloc = Ocloc::opencl_c(include_str!("kernels/faulty.cl"), "-cl-std=CL2.0");
    DEVICES.into_iter().try_for_each(|device| test(&mut ocloc.clone().simulate(device)?))
}

#[track_caller]
fn assert_fails(simulation: &mut Simulation, launch: &Launch, kind: FailureKind, phrases: &[&str]) {
    let error = simulation.run(launch).expect_err("the kernel is faulty");
    let text = format!("{error:#}");
    assert!(failure_kind(&error) == Some(kind) && phrases.iter().all(|phrase| text.contains(phrase)), "{text}");
}

fn one_group(kernel: &str, size: usize) -> Launch {
    Launch::new(kernel).global_size([size]).local_size([size])
}

#[test]
fn a_missing_barrier_is_a_race_whatever_the_order() -> Result<()> {
    let numbers: Vec<i32> = (1..=128).collect();
    let reversed: Vec<i32> = (1..=128).rev().collect();
    let in_local = |mode: i32| one_group("reverse", 128).buffer(&numbers).value(mode);
    let in_global = |kernel| one_group(kernel, 128).buffer(&[0; 128]).buffer(&[0; 128]);
    on_each_device(|simulation| {
        for seed in 0..20 {
            simulation.settings.seed = seed;
            assert_eq!(simulation.run(&in_local(0))?.buffer::<i32>(0), reversed);
            assert_fails(
                simulation,
                &in_local(1),
                Race,
                &["local memory", "no barrier", "lsc_store.slm", "lsc_load.slm"],
            );
            assert_eq!(simulation.run(&in_global("reverse_global").value(0))?.buffer::<i32>(1), reversed);
            assert_fails(simulation, &in_global("reverse_global").value(1), Race, &["argument 0", "no barrier"]);
            assert_fails(simulation, &in_global("wrong_fence"), Race, &["no fence for this memory"]);
        }
        simulation.settings.detect_races = false;
        assert_ne!(simulation.run(&in_local(1))?.buffer::<i32>(0), reversed);
        Ok(())
    })
}

#[test]
fn groups_and_lanes_race_unless_atomics_order_them() -> Result<()> {
    let groups = |kernel| Launch::new(kernel).global_size([100 * 16]).local_size([16]);
    let publish = |mode: i32| groups("publish").buffer(&[0; 100]).buffer(&[0]).buffer(&[0]).value(mode);
    let scatter = |mask: i32| one_group("same_address", 8).buffer(&[0; 8]).value(mask);
    on_each_device(|simulation| {
        assert_eq!(simulation.run(&groups("count").buffer(&[0]).value(0))?.buffer::<i32>(0), [100]);
        assert_fails(simulation, &groups("count").buffer(&[0]).value(1), Race, &["of group", "in lane 0 "]);
        assert_eq!(simulation.run(&publish(0))?.buffer::<i32>(2), [5050]);
        assert_fails(simulation, &publish(1), Race, &["argument 0", "has written"]);
        simulation.run(&groups("same_value").buffer(&[0]).buffer(&[0; 1600]))?;
        simulation.run(&scatter(7))?;
        assert_fails(simulation, &scatter(3), Race, &["two lanes", "lanes 0, 4 "]);
        Ok(())
    })
}

#[test]
fn an_overrun_names_its_memory_and_its_lanes() -> Result<()> {
    let shifted = |by: i32| one_group("shifted", 8).buffer(&[0; 8]).value(by);
    let in_local = |index: i32| one_group("local_index", 8).buffer(&[0; 8]).local(32).value(index);
    let in_private = |index: i32| one_group("private_index", 8).buffer(&[0; 8]).value(index);
    on_each_device(|simulation| {
        [shifted(0), in_local(0), in_private(2999)].iter().try_for_each(|launch| simulation.run(launch).map(drop))?;
        assert_fails(
            simulation,
            &shifted(3),
            OutOfBounds,
            &["byte 32 of the buffer of argument 0", "lsc_store", "lanes 5-7 "],
        );
        assert_fails(simulation, &shifted(-1), OutOfBounds, &["argument 0", "lane 0 "]);
        assert_fails(simulation, &one_group("shifted", 8).null().value(0), OutOfBounds, &["address 0x0"]);
        assert_fails(simulation, &in_local(1), OutOfBounds, &["local memory", "lane 7 "]);
        assert_fails(simulation, &in_private(1 << 20), OutOfBounds, &["private memory"]);
        Ok(())
    })
}

#[test]
fn an_atomic_must_be_aligned() -> Result<()> {
    let at = |offset: i32| Launch::new("atomic_at").buffer(&[0; 2]).value(offset);
    on_each_device(|simulation| {
        assert_eq!(simulation.run(&at(4))?.buffer::<i32>(0), [0, 1]);
        assert_fails(simulation, &at(2), Misaligned, &["byte 2", "lsc_atomic"]);
        Ok(())
    })
}

#[test]
fn all_must_reach_a_barrier() -> Result<()> {
    let below = |limit: i32| one_group("early_exit", 64).buffer(&[0; 64]).value(limit);
    on_each_device(|simulation| {
        assert_eq!(simulation.run(&below(64))?.buffer::<i32>(0), [1; 64]);
        assert_fails(simulation, &below(61), Barrier, &["reached by lanes 0-", ": barrier"]);
        for seed in 0..8 {
            simulation.settings.seed = seed;
            assert_fails(simulation, &below(32), Barrier, &["end"]);
        }
        simulation.settings.strict_barriers = false;
        assert_eq!(simulation.run(&below(32))?.buffer::<i32>(0)[30..34], [1, 1, 0, 0]);
        Ok(())
    })
}

#[test]
fn a_spin_lock_hangs_in_lockstep() -> Result<()> {
    let contend = |group| Launch::new("spin_lock").buffer(&[0]).buffer(&[0]).global_size([8]).local_size([group]);
    on_each_device(|simulation| {
        simulation.settings.step_limit = 100_000;
        assert_eq!(simulation.run(&contend(1))?.buffer::<i32>(1), [8]);
        assert_fails(simulation, &contend(8), Hang, &["after 100000 instructions", ".visaasm:", "in lanes "]);
        Ok(())
    })
}

#[test]
fn the_seed_alone_decides_what_is_left_open() -> Result<()> {
    let thirds: Vec<f32> = (1..=64).map(|n| (3 * n) as f32).collect();
    let launches = [
        (Launch::new("ticket").buffer(&[0]).buffer(&[0; 8]).global_size([8]), 1),
        (Launch::new("uninitialised").buffer(&[0]), 0),
        (Launch::new("invert").buffer(&thirds).global_size([64]), 0),
    ];
    on_each_device(|simulation| {
        simulation.settings.rough_maths = true;
        for (launch, output) in &launches {
            let mut with_seed = |seed| {
                simulation.settings.seed = seed;
                simulation.run(launch).map(|after| after.buffer::<u32>(*output))
            };
            assert_eq!(with_seed(1)?, with_seed(1)?);
            assert_ne!(with_seed(1)?, with_seed(2)?);
        }
        Ok(())
    })
}

#[test]
fn work_grows_with_the_hardware_threads() -> Result<()> {
    on_each_device(|simulation| {
        let simd = simulation.program.kernel("shifted")?.simd;
        let mut work =
            |items| simulation.run(&one_group("shifted", items).buffer(&[0; 128]).value(0)).map(|_| simulation.work);
        let (one_lane, one_thread, three_threads) = (work(1)?, work(simd)?, work(3 * simd)?);
        assert_eq!(one_lane.weighted, one_thread.weighted);
        assert_eq!(
            (three_threads.weighted, three_threads.messages),
            (3 * one_thread.weighted, 3 * one_thread.messages)
        );
        assert_eq!(three_threads.message_bytes, 12 * simd as u64);
        assert!(one_thread.instructions < one_thread.weighted && one_thread.weighted < one_thread.instructions * 32);
        assert!(simulation.program.kernel("private_index")?.private_bytes >= 12_000 * 8);
        Ok(())
    })
}

#[test]
fn a_launch_that_a_driver_would_refuse_is_refused() -> Result<()> {
    let shifted = || Launch::new("shifted").buffer(&[0]);
    on_each_device(|simulation| {
        for (launch, phrase) in [
            (Launch::new("absent"), "no kernel `absent`"),
            (shifted(), "takes 2 arguments"),
            (shifted().value(0i64), "argument 1 must be a value of 4 bytes"),
            (Launch::new("shifted").value(0).value(0), "argument 0 must be one of the launch's buffers"),
            (shifted().value(0).global_size([0]), "out of range"),
            (shifted().value(0).global_size([4096]).local_size([2048]), "at most 1024"),
            (shifted().value(0).local_size([1, 1]), "must have 1 dimensions"),
        ] {
            assert_fails(simulation, &launch, BadLaunch, &[phrase]);
        }
        Ok(())
    })
}

#[test]
fn an_unknown_instruction_is_an_error_and_so_is_a_foreign_dump() -> Result<()> {
    let source = "kernel void k(global int *out) { out[get_global_id(0)] ^= 0x1234; }";
    let build = Ocloc::opencl_c(source, "").igc(Igc::New).build("bmg")?;
    let launch = Launch::new("k").buffer(&[0]);
    assert_eq!(build.simulate()?.run(&launch)?.buffer::<i32>(0), [0x1234]);

    let dump = &build.dumps_ending_in(".visaasm")?[0];
    fs::write(dump, fs::read_to_string(dump)?.replace(" xor ", " frobnicate "))?;
    assert_fails(&mut build.simulate()?, &launch, Unsupported, &["unknown instruction `frobnicate`", "0x1234"]);

    fs::write(dump.with_extension("dat"), "other code")?;
    assert_eq!(build.simulate().err().as_ref().and_then(failure_kind), Some(BadBuild));
    Ok(())
}
