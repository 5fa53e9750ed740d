//! The promises that a level cannot keep on this machine, in the words of `judge doctor`.

use super::Level;
use super::wire::Abilities;

pub fn gaps(level: Level, can: Abilities) -> Vec<&'static str> {
    let (confined, landlock) = (level != Level::None, level == Level::Landlock);
    let rows = [
        (
            !confined && can.account.is_none(),
            "A program can read, change and delete all that you can, answers and grades included, \
             and signal your processes.",
        ),
        (
            !confined && can.account.is_some(),
            "A program can read and change whatever an ordinary user can. If its toolchain or the \
             cache is in a folder that only root can enter, it can get at root's files too.",
        ),
        (!confined, "A program can use the network, and leave files for a later run."),
        (
            !confined && can.portable,
            "A process that leaves its process group is not measured, and outlives the run. Waits \
             for a processor count as wall time.",
        ),
        (
            !confined,
            "Memory can be hidden from the limit, and disk use outside the working folder.",
        ),
        (
            landlock,
            "A program can learn the size and times of a file whose path it guesses, though not \
             what is in it.",
        ),
        (
            landlock,
            "The disk limit is checked at intervals, and misses a deleted file that no descriptor \
             holds.",
        ),
        (
            landlock,
            "A program cannot keep a named file in /tmp (TMPDIR works), nor listen on a Unix socket.",
        ),
        (
            can.landlock_abi == Some(1),
            "This kernel's Landlock lets no file move between folders, which some builds need.",
        ),
        (
            confined && !can.counts_tasks,
            "Processes are counted at intervals, so a fork bomb lasts some milliseconds, in which \
             a run beside it may fail to start a thread.",
        ),
        (
            confined && !can.sees_shared_memory,
            "Shared memory that a program has unmapped in part is not counted.",
        ),
        (
            true,
            "CPU time misses children that live for under a millisecond and that nobody waits for. \
             The wall limit still ends the run.",
        ),
    ];
    rows.into_iter().filter_map(|(applies, gap)| applies.then_some(gap)).collect()
}
