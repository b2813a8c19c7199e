//! The user's words that come back as a tool's result: answers to a menu, and an approved plan.

use crate::fields::Fields;
use crate::prompt::Pick;

pub(super) fn of_tool(name: &str, payload: &Fields<'_>) -> Vec<Pick> {
    match name {
        "AskUserQuestion" => {
            let (input, answers) = (payload.object("tool_input"), payload.object("tool_response").object("answers"));
            let asked = |question: &str| input.objects("questions").find(|asked| asked.is("question", question));
            answers.pairs().into_iter().map(|(question, answer)| pick(asked(&question), question, answer)).collect()
        }
        // Gemini CLI numbers the questions.
        "ask_user" => {
            let result = payload.object("tool_response").text("llmContent").unwrap_or_default();
            let answers = Fields::parse(&result).unwrap_or_default().object("answers").pairs();
            let input = payload.object("tool_input");
            let answered = |(number, answer): (String, String)| {
                let asked = input.objects("questions").nth(number.parse().ok()?)?;
                let question = asked.text("question")?;
                Some(pick(Some(asked), question, answer))
            };
            answers.into_iter().filter_map(answered).collect()
        }
        // A plan that the user turns down ends the tool with an error, for which this hook does not fire.
        "ExitPlanMode" => {
            let response = payload.object("tool_response");
            let plan = response.text("plan").filter(|_| !response.flag("isAgent"));
            Vec::from_iter(plan.map(|answer| Pick { answer, question: String::new() }))
        }
        _ => Vec::new(),
    }
}

/// The chosen options' descriptions are part of what the user accepted, and the others' are not.
fn pick(asked: Option<Fields<'_>>, mut question: String, answer: String) -> Pick {
    for option in asked.iter().flat_map(|asked| asked.objects("options")) {
        if option.text("label").is_some_and(|label| answer.contains(&label)) {
            question.extend(option.text("description").map(|description| format!("\n{description}")));
        }
    }
    Pick { answer, question }
}
