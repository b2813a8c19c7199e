//! Preloaded into Forge, this makes every sync as slow as on a busy network disk. No power is cut, so none is passed on.

#[unsafe(no_mangle)]
pub extern "C" fn fsync(_: i32) -> i32 {
    std::thread::sleep(std::time::Duration::from_millis(60));
    0
}

#[unsafe(no_mangle)]
pub extern "C" fn fdatasync(file: i32) -> i32 {
    fsync(file)
}
