//! Takes every privilege from a program, but for one that root's private folders may call for.

use std::io;
use std::path::Path;

use rustix::thread::{
    CapabilitiesSecureBits, CapabilitySet, capabilities, set_capabilities_secure_bits,
    set_thread_groups,
};

use super::script::Script;
use crate::sandbox::helper::account;
use crate::sandbox::sys::Step;

fn held() -> CapabilitySet {
    capabilities(None).map_or(CapabilitySet::empty(), |sets| sets.effective)
}

pub fn can_change_user() -> bool {
    use CapabilitySet as Can;
    held().contains(
        Can::SETUID
            | Can::SETGID
            | Can::SETPCAP
            | Can::KILL
            | Can::CHOWN
            | Can::FOWNER
            | Can::DAC_OVERRIDE,
    )
}

pub struct User {
    pub account: Option<u32>,
    kept: CapabilitySet,
}

impl User {
    /// Makes the worker touch files as the program does. That also lets it read the program's
    /// /proc folder in a container, where root may not trace other users.
    pub fn new(account: Option<u32>) -> io::Result<Self> {
        if let Some(id) = account {
            // Capabilities then outlast a change of uid, and `access` honours them.
            set_capabilities_secure_bits(CapabilitiesSecureBits::NO_SETUID_FIXUP)
                .step("set securebits")?;
            let _ = set_thread_groups(&[]);
            // SAFETY: neither call takes a pointer.
            unsafe {
                libc::setfsgid(id);
                libc::setfsuid(id);
            }
        }
        Ok(Self { account, kept: CapabilitySet::empty() })
    }

    /// Lets the program past file modes if it could not otherwise use `paths`. With `hidden_above`,
    /// the folders above them are the sandbox's own, and open to all.
    pub fn allow<'a>(&mut self, paths: impl Iterator<Item = &'a Path> + Clone, hidden_above: bool) {
        self.kept = if self.account.is_none() {
            CapabilitySet::empty()
        } else if !paths.clone().all(account::is_public) {
            CapabilitySet::DAC_OVERRIDE
        } else if hidden_above || paths.clone().all(account::is_reachable) {
            CapabilitySet::empty()
        } else if held().contains(CapabilitySet::DAC_READ_SEARCH) {
            CapabilitySet::DAC_READ_SEARCH
        } else {
            CapabilitySet::DAC_OVERRIDE
        };
    }

    /// With `no_new_privs` set, `exec` gives nothing back, not even to uid 0.
    pub fn enter(&self, script: &mut Script) {
        const CAPABILITIES_VERSION: u32 = 0x2008_0522;
        if let Some(id) = self.account {
            script.call("give up root", libc::SYS_setresgid, &[id as usize; 3]);
            script.call("give up root", libc::SYS_setresuid, &[id as usize; 3]);
        }
        // Effective, permitted and inheritable, in two halves.
        let kept = self.kept.bits() as u32;
        let sets =
            [script.keep([CAPABILITIES_VERSION, 0]), script.keep([kept, kept, kept, 0, 0, 0])];
        script.call("drop capabilities", libc::SYS_capset, &sets);
        if kept != 0 {
            let raise =
                [libc::PR_CAP_AMBIENT as u32, libc::PR_CAP_AMBIENT_RAISE as u32, kept.ilog2()];
            script.call("keep a capability", libc::SYS_prctl, &raise.map(|word| word as usize));
        }
    }
}
