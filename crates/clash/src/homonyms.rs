//! Words of the trade that have an everyday sense too.

use forge_language::technology::{Technology, mentions};
use forge_language::tokenize;

use crate::id::{Id, id};
use crate::stem::stem;

const WORDS: &str = "container cookie branch session queue trigger package table token port thread driver log pipeline \
    index test bundle server host node worker job event ticket channel console chart map forge warehouse commit push \
    stock field schema domain lock track record beta pilot slider certificate inheritance reflection 存储过程 仓库";

/// `spelling` is the id of a stem.
pub(crate) fn contains(spelling: Id) -> bool {
    WORDS.split(' ').any(|word| id(stem(word)) == spelling)
}

/// The table asks for the capital of such a name, except for the few that developers often write without.
pub(crate) fn is_everyday_name(technology: Technology) -> bool {
    let name = technology.name().to_lowercase();
    ["java", "python"].contains(&&*name) || mentions(&tokenize(&name)).is_empty()
}
