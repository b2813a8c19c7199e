pub(crate) fn find(_: &str) -> Option<(&'static str, &'static str)> {
    None
}
