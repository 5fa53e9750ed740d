//! Takes every privilege from a program, but for one that root's private folders may call for.

use std::io;
use std::path::Path;

use rustix::process::{Gid, Uid};
use rustix::thread::{
    CapabilitiesSecureBits, CapabilitySet, CapabilitySets, capabilities,
    configure_capability_in_ambient_set, set_capabilities, set_capabilities_secure_bits,
    set_thread_groups, set_thread_res_gid, set_thread_res_uid,
};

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
    pub fn enter(&self) -> io::Result<()> {
        if let Some(id) = self.account {
            let (uid, gid) = (Uid::from_raw(id), Gid::from_raw(id));
            set_thread_res_gid(gid, gid, gid)
                .and_then(|()| set_thread_res_uid(uid, uid, uid))
                .step("give up root")?;
        }
        let kept = self.kept;
        set_capabilities(
            None,
            CapabilitySets { effective: kept, permitted: kept, inheritable: kept },
        )
        .step("drop capabilities")?;
        if !kept.is_empty() {
            configure_capability_in_ambient_set(kept, true).step("keep a capability")?;
        }
        Ok(())
    }
}
