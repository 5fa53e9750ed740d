//! Takes out of a program's stderr what depends on where and when it ran.

use std::path::Path;

use memchr::memmem::find_iter;

/// Traces name the student's files, and not our copies of them.
pub fn without_folder(stderr: Vec<u8>, folder: &Path) -> Vec<u8> {
    let prefix = [folder.as_os_str().as_encoded_bytes(), b"/"].concat();
    without(&stderr, find_iter(&stderr, &prefix).map(|at| (at, at + prefix.len())))
}

/// Rust says `thread 'main' (343) panicked`, with a number that would make the same program's
/// feedback differ from one grading to the next.
pub fn without_thread_ids(stderr: Vec<u8>) -> Vec<u8> {
    let id = |at: usize| {
        let rest = &stderr[at + 3..];
        let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let endings = [&b") panicked at "[..], b") has overflowed its stack"];
        endings
            .iter()
            .any(|end| rest[digits..].starts_with(end))
            .then_some((at + 1, at + digits + 4))
    };
    without(&stderr, find_iter(&stderr, b"' (").filter_map(id))
}

fn without(text: &[u8], cuts: impl Iterator<Item = (usize, usize)>) -> Vec<u8> {
    let (mut kept, mut start) = (Vec::new(), 0);
    for (from, to) in cuts {
        kept.extend(&text[start..from]);
        start = to;
    }
    kept.extend(&text[start..]);
    kept
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_threads_id_goes() {
        let said =
            "'a' (1)\nthread 'main' (343) panicked at a.rs\n' (7) has overflowed its stack' (";
        let kept = "'a' (1)\nthread 'main' panicked at a.rs\n' has overflowed its stack' (";
        assert_eq!(super::without_thread_ids(said.into()), kept.as_bytes());
    }
}
