//! Hearing from the system which record files have changed.
//!
//! Linux queues an event before the change's own call returns, so asking at the start of a read misses nothing. Other
//! systems report later, and there a server looks at each file instead.

#[cfg(target_os = "linux")]
pub(crate) use inotify::Watch;
#[cfg(not(target_os = "linux"))]
pub(crate) use nowhere::Watch;

#[cfg(target_os = "linux")]
mod inotify {
    use std::collections::{BTreeSet, HashMap};
    use std::fs::Metadata;
    use std::mem::MaybeUninit;
    use std::os::fd::OwnedFd;
    use std::os::unix::fs::MetadataExt;
    use std::path::{Path, PathBuf};

    use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
    use rustix::io::Errno;

    use crate::layout::{RecordFolder, is_plain};

    /// Those on which every change passes through this kernel: ext4, XFS, Btrfs, tmpfs, overlayfs, ZFS and F2FS.
    const LOCAL_FILE_SYSTEMS: [u32; 7] =
        [0xef53, 0x5846_5342, 0x9123_683e, 0x0102_1994, 0x794c_7630, 0x2fc1_2fc1, 0xf2f5_2010];
    const EVENTS: WatchFlags = WatchFlags::ALL_EVENTS.difference(READING);
    const READING: WatchFlags = WatchFlags::ACCESS.union(WatchFlags::OPEN).union(WatchFlags::CLOSE_NOWRITE);

    pub(crate) struct Watch {
        queue: OwnedFd,
        folders: HashMap<i32, (String, &'static RecordFolder)>,
        /// No event tells that a folder has appeared at the top, or that one above it was swapped.
        identities: Vec<(PathBuf, Option<(u64, u64)>)>,
        changed: BTreeSet<String>,
        is_lost: bool,
    }

    fn identity(folder: &Path) -> Option<(u64, u64)> {
        folder.metadata().ok().map(|found| (found.dev(), found.ino()))
    }

    impl Watch {
        /// Takes over the queue of an `earlier` one, since closing that stalls for many milliseconds.
        pub(crate) fn start(earlier: Option<Self>) -> Option<Self> {
            let queue = match earlier {
                Some(mut earlier) => {
                    earlier.folders.keys().for_each(|folder| _ = inotify::remove_watch(&earlier.queue, *folder));
                    earlier.listen();
                    earlier.queue
                }
                None => inotify::init(CreateFlags::NONBLOCK | CreateFlags::CLOEXEC).ok()?,
            };
            Some(Self {
                queue,
                folders: HashMap::new(),
                identities: Vec::new(),
                changed: BTreeSet::new(),
                is_lost: false,
            })
        }

        /// Whether a file can change only by its own name.
        pub(crate) fn covers(found: &Metadata) -> bool {
            found.is_file() && found.nlink() == 1
        }

        /// Call it before the folder is read. Returns whether it can be watched.
        pub(crate) fn add(&mut self, folder: &Path, prefix: &str, tracked: &'static RecordFolder) -> bool {
            let identity = identity(folder);
            self.identities.push((folder.to_owned(), identity));
            let is_local =
                || rustix::fs::statfs(folder).is_ok_and(|found| LOCAL_FILE_SYSTEMS.contains(&(found.f_type as u32)));
            identity.is_none()
                || is_local()
                    && inotify::add_watch(&self.queue, folder, EVENTS)
                        .is_ok_and(|number| self.folders.insert(number, (prefix.to_owned(), tracked)).is_none())
        }

        fn listen(&mut self) {
            let mut buffer = [MaybeUninit::uninit(); 4096];
            let mut events = inotify::Reader::new(&self.queue, &mut buffer);
            loop {
                let event = match events.next() {
                    Ok(event) => event,
                    Err(error) => return self.is_lost |= error != Errno::AGAIN,
                };
                let name = event.file_name().and_then(|name| name.to_str().ok());
                match self.folders.get(&event.wd()).zip(name).filter(|_| !event.events().contains(ReadFlags::ISDIR)) {
                    Some(((prefix, tracked), name)) if tracked.holds(name) => {
                        _ = self.changed.insert(format!("{prefix}/{name}"))
                    }
                    // An editor's hidden files hold no record. Any other could be a link to a folder.
                    Some((_, name)) if !is_plain(name) => {}
                    _ => self.is_lost = true,
                }
            }
        }

        /// The paths that may have changed since they were last taken. `None` if it cannot tell.
        pub(crate) fn changed(&mut self) -> Option<&mut BTreeSet<String>> {
            self.listen();
            self.is_lost |= self.identities.iter().any(|(folder, known)| identity(folder) != *known);
            (!self.is_lost).then_some(&mut self.changed)
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod nowhere {
    use std::collections::BTreeSet;
    use std::fs::Metadata;
    use std::path::Path;

    use crate::layout::RecordFolder;

    pub(crate) enum Watch {}

    impl Watch {
        pub(crate) fn start(_: Option<Self>) -> Option<Self> {
            None
        }

        pub(crate) fn covers(found: &Metadata) -> bool {
            found.is_file()
        }

        pub(crate) fn add(&mut self, _: &Path, _: &str, _: &'static RecordFolder) -> bool {
            match *self {}
        }

        pub(crate) fn changed(&mut self) -> Option<&mut BTreeSet<String>> {
            match *self {}
        }
    }
}
