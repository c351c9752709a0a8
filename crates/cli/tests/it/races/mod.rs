//! Whatever else moves, and wherever the host dies: the base gains only what was reviewed and what
//! its upstream has, the tree that lands is one that passed, no other ref moves, and nothing is lost.

mod actors;
mod operations;
mod shim;
mod specs;
mod team;
mod world;

use fastrand::Rng;

use operations::{Event, Operation};
use shim::Stop;
use world::World;

const OPERATIONS: [Operation; 12] = [
    Operation::Land,
    Operation::Land,
    Operation::Land,
    Operation::LandKeeping,
    Operation::LandKeeping,
    Operation::UndoLanding,
    Operation::Update,
    Operation::Push,
    Operation::Undo,
    Operation::Undo,
    Operation::Redo,
    Operation::Archive,
];

/// Returns how often the host was stopped in the middle. In a `team`, tasks are also stacked, the
/// base is synced, and the remote squashes what was pushed.
async fn play(seed: u64, steps: usize, in_team: bool) -> usize {
    let (mut random, mut stops) = (Rng::with_seed(seed), 0);
    let mut world = World::new(if seed % 4 == 3 { "reftable" } else { "files" }).await;
    world.story.push(format!("seed {seed}"));
    for step in 0..steps {
        let mut task = random.usize(..world.tasks.len().max(1));
        if step % 20 < 2 && world.tasks.len() < 4 {
            task = match in_team && step % 2 == 1 && world.can_be_stacked_on(task) {
                true => world.stack_on(task).await,
                false => {
                    world
                        .add_task(if random.usize(..3) == 0 { "origin/main" } else { "main" })
                        .await
                }
            };
        }
        let is_present = world.tasks[task].workspace.is_present();
        match random.usize(..if in_team { 25 } else { 20 }) {
            0..5 => world.act_on_project(&mut random, task),
            5..8 if is_present => world.turn(task, random.usize(..3) == 0).await,
            8 if is_present => world.edit_task(task, "mine", true),
            9 if is_present => world.edit_shared(task),
            10 if is_present && !in_team => {
                world.merge_by_hand(task, if random.bool() { "merge" } else { "rebase" })
            }
            20 | 21 if is_present => world.squash_on_remote(&mut random, task).await,
            11 if is_present && !in_team => world.land_what_fails(&mut random, task).await,
            choice => {
                let operation = match choice {
                    22.. => Operation::Sync,
                    _ if is_present => random.choice(OPERATIONS).unwrap(),
                    _ => Operation::Restore,
                };
                let only_writes = random.bool();
                let call = random.usize(1..if only_writes { 12 } else { 70 });
                let stop = Stop { call, only_writes, is_after: random.bool() };
                let events = [Event::SomeoneActs, Event::SomeoneActs, Event::Kill, Event::PowerCut];
                let stop = random
                    .choice(events)
                    .filter(|_| random.usize(..4) > 0)
                    .map(|event| (stop, event));
                stops += usize::from(world.perform(&mut random, task, operation, stop).await);
            }
        }
        world.judge(task).await;
    }
    stops
}

#[tokio::test]
async fn a_short_run_of_everybody_at_once() {
    for seed in 0..4 {
        assert!(play(seed, 40, false).await > 0);
    }
}

#[tokio::test]
async fn a_short_run_of_a_team() {
    for seed in 0..4 {
        assert!(play(seed, 50, true).await > 0);
    }
}

#[tokio::test]
#[ignore = "takes minutes; `cargo xtask soak` runs it"]
async fn a_long_run_of_everybody_at_once() {
    let seeds = std::env::var("SIGNALBOX_SEEDS").unwrap_or("100..160".into());
    let (first, end) = seeds.split_once("..").unwrap();
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        for in_team in [false, true] {
            let stops = play(seed, 100, in_team).await;
            println!(
                "seed {seed}, in a team: {in_team}: 100 steps, stopped in the middle {stops} times"
            );
        }
    }
}

/// Cuts the power before each of the operation's writes, and kills the host after each.
async fn die_at_each_step(operation: Operation) {
    at_each_step(operation, &[(false, Event::PowerCut), (true, Event::Kill)]).await;
}

/// Each event comes before every one of the operation's writes, or after.
async fn at_each_step(operation: Operation, events: &[(bool, Event)]) {
    let (mut random, mut world) = (Rng::with_seed(0), World::new("files").await);
    let task = world.add_task("main").await;
    for &(is_after, event) in events {
        for call in 1.. {
            if !world.tasks[task].workspace.is_present() {
                world.perform(&mut random, task, Operation::Restore, None).await;
            }
            match operation {
                Operation::Undo | Operation::Redo => world.turn(task, false).await,
                _ => world.edit_task(task, "mine", call % 2 == 0),
            }
            match operation {
                Operation::UndoLanding => {
                    world.perform(&mut random, task, Operation::Land, None).await;
                }
                Operation::Redo => {
                    world.perform(&mut random, task, Operation::Undo, None).await;
                }
                Operation::EndTry => {
                    world.perform(&mut random, task, Operation::Try, None).await;
                }
                Operation::Restore => {
                    world.perform(&mut random, task, Operation::Archive, None).await;
                }
                _ => {}
            }
            match operation {
                Operation::Sync => world.push_from_second_clone(),
                Operation::Try | Operation::EndTry => {}
                _ => world.commit_on_base(task),
            }
            // An undo that only takes files away writes without git.
            let stop = Stop {
                call,
                only_writes: !matches!(operation, Operation::Undo | Operation::EndTry),
                is_after,
            };
            let has_stopped =
                world.perform(&mut random, task, operation, Some((stop, event))).await;
            if matches!(operation, Operation::Try | Operation::EndTry) {
                world.judge_tryout(task).await;
            }
            world.judge(task).await;
            if !has_stopped {
                assert!(call > 1, "it was never stopped");
                break;
            }
        }
    }
}

#[tokio::test]
async fn a_landing_is_finished_or_reversed_wherever_the_host_dies() {
    die_at_each_step(Operation::Land).await;
}

#[tokio::test]
async fn the_undo_of_a_landing_is_finished_or_reversed_wherever_the_host_dies() {
    die_at_each_step(Operation::UndoLanding).await;
}

#[tokio::test]
async fn an_update_is_finished_or_reversed_wherever_the_host_dies() {
    die_at_each_step(Operation::Update).await;
}

#[tokio::test]
async fn a_sync_is_finished_or_reversed_wherever_the_host_dies() {
    die_at_each_step(Operation::Sync).await;
}

#[tokio::test]
async fn a_tasks_files_are_all_in_the_project_folder_or_all_out_wherever_the_host_dies() {
    die_at_each_step(Operation::Try).await;
    die_at_each_step(Operation::EndTry).await;
}

#[tokio::test]
async fn an_undo_is_finished_wherever_the_host_dies() {
    die_at_each_step(Operation::Undo).await;
    die_at_each_step(Operation::Redo).await;
}

#[tokio::test]
async fn archiving_and_restoring_are_finished_or_reversed_wherever_the_host_dies() {
    die_at_each_step(Operation::Archive).await;
    die_at_each_step(Operation::Restore).await;
}

#[tokio::test]
async fn a_file_that_is_saved_in_the_middle_is_kept() {
    for operation in [Operation::Archive, Operation::Update, Operation::Land] {
        at_each_step(operation, &[(true, Event::FileIsSaved)]).await;
    }
}

#[tokio::test]
async fn files_that_are_on_their_way_in_never_show_as_a_tasks_own() {
    let mut world = World::new("files").await;
    let (task, other) = (world.add_task("main").await, world.add_task("main").await);
    let [task, other] = [task, other].map(|it| world.tasks[it].workspace.clone());
    for call in 1.. {
        world.commit_on_base(0);
        world.shim.arm(Stop { call, only_writes: true, is_after: true });
        let World { app, shim, .. } = &mut world;
        let line = format!("workspace update -w {}", task.name);
        let mut update = std::pin::pin!(app.sb(&line));
        tokio::select! {
            () = shim.reached() => {}
            _ = &mut update => return assert!(call > 2),
        }
        let resume = async {
            // As long as the look at the task would take, if it did not wait.
            for _ in 0..2 {
                app.changed(&other).await;
            }
            shim.resume(false).await;
        };
        let (changed, ..) = tokio::join!(app.changed(&task), resume, update);
        assert_eq!(changed, [""; 0], "after write {call}");
    }
}
