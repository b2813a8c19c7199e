//! Tells English, German and Chinese from the languages that the reader does not know.

use std::ops::Range;

use forge_language::Form;

use crate::classifier::scored::Scored;
use crate::classifier::{cues, features};

/// Whether `tokens` are in another language. The model's vocabulary serves as the dictionary.
pub(crate) fn is_foreign(scored: &Scored<'_>, tokens: Range<usize>) -> bool {
    let turn = &scored.turn;
    let mut known = 0;
    let mut unknown = 0;
    let mut strange = 0;
    for at in tokens.clone().filter(|at| !turn.notes[*at].is_technology) {
        let token = &turn.tokens[at];
        let has_other_letters = || token.text.chars().any(|c| !c.is_ascii() && !"äöüß".contains(c));
        // Names and German nouns are in no dictionary.
        let may_be_name =
            token.capitalised && (at > tokens.start || turn.groups(at..tokens.end.min(at + 2)) & cues::REPORTED != 0);
        match token.form {
            Form::Han if token.text.starts_with(|c| ('\u{3040}'..='\u{30ff}').contains(&c)) => return true,
            Form::Han => known += 3,
            Form::Word if has_other_letters() => strange += usize::from(!may_be_name),
            Form::Word if token.text.len() < 2 || token.text.starts_with('<') => {}
            Form::Word if turn.notes[at].cues != 0 || scored.model.knows(features::word_feature(&token.text)) => {
                // The shortest words are shared by too many languages to count for much.
                known += if token.text.len() > 2 { 3 } else { 1 };
            }
            Form::Word => unknown += usize::from(!may_be_name),
            Form::Number | Form::Mark => {}
        }
    }
    4 * unknown + 12 * strange > known
}
