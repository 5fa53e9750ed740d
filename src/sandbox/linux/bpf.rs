//! Compiles and installs a seccomp filter. It is written here because the usual crate has one
//! action for all rules, and none that asks a supervisor.

use std::io;
use std::os::fd::{FromRawFd, OwnedFd};

use libc::{
    BPF_ABS, BPF_ALU, BPF_AND, BPF_IMM, BPF_JA, BPF_JEQ, BPF_JGT, BPF_JMP, BPF_LD, BPF_MISC,
    BPF_RET, c_long, sock_filter,
};

use crate::sandbox::sys;

#[cfg(target_arch = "x86_64")]
const ARCHITECTURE: Option<u32> = Some(0xc000_003e);
#[cfg(target_arch = "aarch64")]
const ARCHITECTURE: Option<u32> = Some(0xc000_00b7);
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
const ARCHITECTURE: Option<u32> = None;

/// The newest call that the policy has considered. Later ones, and x32's, "do not exist", which
/// every libc must cope with for the sake of older kernels.
const NEWEST: u32 = 450;

/// Offsets in `struct seccomp_data`.
const NUMBER: u32 = 0;
const ARCH: u32 = 4;
const ARGUMENTS: u32 = 16;

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Fail(i32),
    /// Report success, and do nothing.
    Pretend,
    /// Wait for the helper's answer.
    Ask,
}

/// A test of the low half of an argument, which is all that the kernel reads of an `int`.
#[derive(Clone, Copy)]
pub enum When {
    Always,
    /// The argument, under the mask, is one of these.
    Is(u32, i32, &'static [i32]),
    IsNot(u32, i32, &'static [i32]),
}

pub type Rule = (c_long, When, Action);

fn step(code: u32, k: u32) -> sock_filter {
    sock_filter { code: code as u16, jt: 0, jf: 0, k }
}

fn load(offset: u32) -> sock_filter {
    step(BPF_LD | BPF_ABS, offset)
}

fn jump(test: u32, k: u32, yes: usize, no: usize) -> sock_filter {
    sock_filter { jt: yes as u8, jf: no as u8, ..step(BPF_JMP | test, k) }
}

/// The first rule that matches decides, unless the call carries `pass`. Other calls are allowed,
/// by their number alone, which lets the kernel skip the filter for them.
fn compile(architecture: u32, rules: &[Rule], pass: u64) -> Vec<sock_filter> {
    const ACCUMULATOR: u32 = 0x10;
    const SAVE: u32 = 0x00;
    const RESTORE: u32 = 0x80;
    let absent = step(BPF_RET, libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32);
    let allow = step(BPF_RET, libc::SECCOMP_RET_ALLOW);
    let mut code = vec![load(ARCH), jump(BPF_JEQ, architecture, 1, 0), absent];
    code.extend([load(NUMBER), jump(BPF_JGT, NEWEST, 0, 1), absent]);
    let mut exits = Vec::new();
    for &(number, when, action) in rules {
        let test = test(when);
        let outcome = match action {
            Action::Fail(errno) => libc::SECCOMP_RET_ERRNO | errno as u32,
            Action::Pretend => libc::SECCOMP_RET_ERRNO,
            Action::Ask => libc::SECCOMP_RET_USER_NOTIF,
        };
        let reload = (!test.is_empty()).then(|| load(NUMBER));
        code.push(jump(BPF_JEQ, number as u32, 0, test.len() + 2 + reload.iter().len()));
        code.extend(test);
        code.extend([step(BPF_LD | BPF_IMM, outcome), step(BPF_JMP | BPF_JA, 0)]);
        exits.push(code.len() - 1);
        code.extend(reload);
    }
    code.push(allow);
    for exit in exits {
        code[exit].k = (code.len() - exit - 1) as u32;
    }
    let sixth = ARGUMENTS + 5 * 8;
    code.extend([step(BPF_MISC | SAVE, 0), load(sixth), jump(BPF_JEQ, pass as u32, 0, 3)]);
    code.extend([load(sixth + 4), jump(BPF_JEQ, (pass >> 32) as u32, 0, 1), allow]);
    code.extend([step(BPF_MISC | RESTORE, 0), step(BPF_RET | ACCUMULATOR, 0)]);
    code
}

/// Falls through on a match, and otherwise skips two more steps.
fn test(when: When) -> Vec<sock_filter> {
    let (When::Is(argument, mask, values) | When::IsNot(argument, mask, values)) = when else {
        return Vec::new();
    };
    let mut code = vec![load(ARGUMENTS + 8 * argument), step(BPF_ALU | BPF_AND, mask as u32)];
    for (left, &value) in (0..values.len()).rev().zip(values) {
        code.push(match when {
            When::Is(..) => jump(BPF_JEQ, value as u32, left, if left == 0 { 2 } else { 0 }),
            _ => jump(BPF_JEQ, value as u32, left + 2, 0),
        });
    }
    code
}

/// Filters this process and all that it starts. Returns where the questions arrive, if any can.
pub fn install(rules: &[Rule], pass: u64) -> io::Result<Option<OwnedFd>> {
    let architecture =
        ARCHITECTURE.ok_or_else(|| io::Error::other("it needs x86-64 or AArch64"))?;
    let mut code = compile(architecture, rules, pass);
    let program = libc::sock_fprog { len: code.len() as u16, filter: code.as_mut_ptr() };
    let asks = rules.iter().any(|rule| rule.2 == Action::Ask);
    // Older kernels would otherwise slow every filtered program down with a Spectre mitigation.
    let flags = libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW
        | if asks { libc::SECCOMP_FILTER_FLAG_NEW_LISTENER } else { 0 };
    // SAFETY: `program` points at `code`, which is alive.
    let fd = sys::check(unsafe {
        libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program)
    })?;
    // SAFETY: the call has just returned this descriptor.
    Ok(asks.then(|| unsafe { OwnedFd::from_raw_fd(fd as i32) }))
}
